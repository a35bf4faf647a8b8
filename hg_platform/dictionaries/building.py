"""From NLM's files to a stored dictionary."""

import logging

import polars as pl

from hg_platform.dictionaries import source_files as kinds
from hg_platform.dictionaries.codes import code_expr
from hg_platform.dictionaries.semantic_types import type_table, typed
from hg_platform.dictionaries.source_files import Content, Kind, read_newest
from hg_platform.dictionaries.tables import (
    CHANGES,
    CONCEPTS,
    FORMER_TERMS,
    SEMANTIC_TYPES,
    TERMS,
    StoredTables,
    folded,
)
from hg_platform.dictionaries.years import Vocabulary, changes_between, following
from hg_platform.errors import InputError
from hg_platform.sources import list_files, public_address
from hg_platform.storage.frames import add_frame
from hg_platform.storage.manifest import StoredDictionary, digest
from hg_platform.storage.store import Store

FOLDER = "dictionaries"
ROW_GROUP_SIZE = 1 << 14

log = logging.getLogger(__name__)


def build_dictionary(
    store: Store, source: str, previous: StoredDictionary | None, force: bool = False, *, nlm_url: str = ""
) -> StoredDictionary:
    """Store the dictionary that the source holds. The caller commits it."""
    files = list_files(source)
    inputs = digest([(file.name, file.fingerprint) for file in files])
    if previous and previous.inputs == inputs and not force:
        return previous
    found = read_newest(files)
    if kinds.DESCRIPTORS not in found:
        raise InputError(f"{public_address(source)} holds no MeSH descriptors. Add NLM's descYYYY.xml.")
    tables = _tables(found, StoredTables(store, previous) if previous else None)
    refs = {name: add_frame(store, FOLDER, rows.rechunk(), ROW_GROUP_SIZE) for name, rows in tables.items()}
    return StoredDictionary(year=found[kinds.DESCRIPTORS].year, inputs=inputs, tables=refs)


def _tables(found: dict[Kind, Content], previous: StoredTables | None) -> dict[str, pl.DataFrame]:
    earlier = previous or Vocabulary(CONCEPTS.empty(), TERMS.empty(), FORMER_TERMS.empty())
    earlier = Vocabulary(earlier.concepts, earlier.terms, earlier.former_terms)
    records = pl.concat(found[k].rows for k in (kinds.DESCRIPTORS, kinds.SUPPLEMENTARY) if k in found)
    records = records.unique("concept", keep="last").with_columns(
        code=code_expr(pl.col("concept")), replaced_by=None, in_mesh=True
    )
    now = following(earlier, CONCEPTS.conform(typed(records, found, earlier.concepts)), _terms(records))
    return {
        CONCEPTS.name: now.concepts,
        TERMS.name: now.terms,
        FORMER_TERMS.name: now.former_terms,
        SEMANTIC_TYPES.name: type_table(
            now.concepts, found, previous.semantic_types if previous else SEMANTIC_TYPES.empty()
        ),
        CHANGES.name: changes_between(earlier.concepts, now.concepts),
    }


def _terms(records: pl.DataFrame) -> pl.DataFrame:
    names = records.select(pl.col("name").alias("term"), "concept", preferred=True)
    entries = records.select(pl.col("terms").alias("term"), "concept", preferred=False).explode("term")
    terms = pl.concat([names, entries.drop_nulls()]).lazy().with_columns(folded(pl.col("term")))
    return terms.group_by(TERMS.key).agg(pl.col("preferred").any()).sort(TERMS.key).collect()
