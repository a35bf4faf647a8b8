"""Which semantic types there are, and which each concept has."""

import polars as pl

from hg_platform.dictionaries import source_files as kinds
from hg_platform.dictionaries.source_files import Content, Kind
from hg_platform.dictionaries.tables import SEMANTIC_TYPES
from hg_platform.storage.tables import TEXTS

TYPES = pl.col("semantic_types")
IS_TYPED = TYPES.list.len() > 0


def typed(concepts: pl.DataFrame, found: dict[Kind, Content], earlier: pl.DataFrame) -> pl.DataFrame:
    """Give each concept its own types from the newest file that has any, or else its parents'."""
    in_files = [
        Content(content.year, _gathered(content.rows))
        for content in (
            _umls_types(found),
            found.get(kinds.DESCRIPTOR_TYPES),
            found.get(kinds.SUPPLEMENTARY_TYPES),
        )
        if content
    ]
    in_xml = Content(found[kinds.DESCRIPTORS].year, concepts.filter(IS_TYPED).select("concept", TYPES))
    # UMLS files seldom carry a year, and are the origin of the other files' types.
    newest_first = sorted([in_xml, *in_files], key=lambda content: -(content.year or 9999))
    kept = earlier.filter(IS_TYPED & ~pl.col("types_inherited")).select("concept", TYPES)
    own = pl.concat([*(content.rows for content in newest_first), kept]).unique("concept", keep="first")
    concepts = concepts.drop("semantic_types").join(own, on="concept", how="left", maintain_order="left")
    return _inheriting(concepts)


def _umls_types(found: dict[Kind, Content]) -> Content | None:
    if kinds.UMLS_CONCEPTS not in found or kinds.UMLS_TYPES not in found:
        return None
    concepts, types = found[kinds.UMLS_CONCEPTS], found[kinds.UMLS_TYPES]
    return Content(types.year, concepts.rows.join(types.rows, on="cui"))


def _gathered(pairs: pl.DataFrame) -> pl.DataFrame:
    """One sorted list for each concept, from rows of a concept and a semantic_type."""
    distinct = pairs.select("concept", "semantic_type").unique().sort("semantic_type")
    return distinct.group_by("concept").agg(semantic_types="semantic_type")


def _inheriting(concepts: pl.DataFrame) -> pl.DataFrame:
    """Fill null types from the parents', one generation a round."""
    places = concepts.select("concept", "tree_numbers").explode("tree_numbers").drop_nulls()
    in_tree = places.select("concept", above=pl.col("tree_numbers").str.extract(r"^(.+)\.")).join(
        places.select(above="tree_numbers", parent="concept"), on="above"
    )
    mapped = concepts.select("concept", parent="mapped_headings").explode("parent")
    links = pl.concat([in_tree.drop("above"), mapped])
    types = concepts.select("concept", TYPES).drop_nulls()
    while True:
        links = links.join(types, on="concept", how="anti")
        offered = links.join(types.rename({"concept": "parent"}), on="parent")
        if offered.is_empty():
            break
        types = pl.concat(
            [types, _gathered(offered.select("concept", semantic_type=TYPES).explode("semantic_type"))]
        )
    joined = concepts.join(types, on="concept", how="left", maintain_order="left", suffix="_found")
    found = pl.col("semantic_types_found")
    return joined.with_columns(
        semantic_types=found.fill_null(pl.lit([], TEXTS)),
        types_inherited=TYPES.is_null() & found.is_not_null(),
    )


def type_table(concepts: pl.DataFrame, found: dict[Kind, Content], earlier: pl.DataFrame) -> pl.DataFrame:
    """Every type that a file lists, a concept has or an earlier dictionary knew: watchlists may name those."""
    used = concepts.select(semantic_type=TYPES.explode().unique()).drop_nulls()
    files = [found[kind].rows for kind in (kinds.DEFINITIONS, kinds.GROUPS) if kind in found]
    rows = pl.concat([*files, earlier, used], how="diagonal")
    merged = rows.group_by("semantic_type").agg(pl.all().drop_nulls().first()).sort("semantic_type")
    return SEMANTIC_TYPES.conform(merged.with_columns(pl.col("name").fill_null(pl.col("semantic_type"))))
