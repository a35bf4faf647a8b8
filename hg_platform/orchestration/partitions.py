"""One partition for each MEDLINE file."""

from collections.abc import Collection, Sequence

import dagster as dg
from sqlalchemy.exc import IntegrityError
from tenacity import retry, retry_if_exception_type, stop_after_attempt

from hg_platform.medline.ordering import in_natural_order
from hg_platform.orchestration.ingest_assets import MEDLINE_FILES

_DEFINITION = str(MEDLINE_FILES.name)


# Dagster fails the second of two that add the same partition. The next attempt finds it there.
@retry(retry=retry_if_exception_type(IntegrityError), stop=stop_after_attempt(5), reraise=True)
def register_files(instance: dg.DagsterInstance, names: Collection[str]) -> list[str]:
    """Give each file a partition, and return all partitions in Dagster's order."""
    if new := set(names) - set(instance.get_dynamic_partitions(_DEFINITION)):
        instance.add_dynamic_partitions(_DEFINITION, in_natural_order(new))
    return list(instance.get_dynamic_partitions(_DEFINITION))


def retire_files(instance: dg.DagsterInstance, kept: Collection[str]) -> None:
    """Drop all other partitions."""
    for name in set(instance.get_dynamic_partitions(_DEFINITION)) - set(kept):
        instance.delete_dynamic_partition(_DEFINITION, name)


def range_tags(partitions: Sequence[str]) -> dict[str, str]:
    """The tags that make one run cover the partitions from the first of these to the last."""
    return {
        "dagster/asset_partition_range_start": partitions[0],
        "dagster/asset_partition_range_end": partitions[-1],
    }
