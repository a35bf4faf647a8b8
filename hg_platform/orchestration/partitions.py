"""One partition for each MEDLINE file."""

from collections.abc import Collection, Sequence

import dagster as dg

from hg_platform.medline.ordering import in_natural_order
from hg_platform.orchestration.ingest_assets import MEDLINE_FILES


def register_files(instance: dg.DagsterInstance, names: Collection[str]) -> list[str]:
    """Give each file a partition, and return all partitions in Dagster's order."""
    definition = str(MEDLINE_FILES.name)
    if new := set(names) - set(instance.get_dynamic_partitions(definition)):
        instance.add_dynamic_partitions(definition, in_natural_order(new))
    return list(instance.get_dynamic_partitions(definition))


def range_tags(partitions: Sequence[str]) -> dict[str, str]:
    """The tags that make one run cover the partitions from the first of these to the last."""
    return {
        "dagster/asset_partition_range_start": partitions[0],
        "dagster/asset_partition_range_end": partitions[-1],
    }
