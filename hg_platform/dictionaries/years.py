"""What a new MeSH year keeps of the earlier ones, and what it changes."""

import polars as pl

from hg_platform.dictionaries.replacements import successors, with_replacements
from hg_platform.dictionaries.tables import CHANGES, IS_DESCRIPTOR, TERMS, StoredTables, folded


def following(
    earlier: StoredTables, concepts: pl.DataFrame, terms: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """This year's concepts with the dropped ones beside them, and the terms that only earlier years have."""
    gone = earlier.concepts.join(concepts, on="code", how="anti").with_columns(in_mesh=False)
    names = gone.filter(pl.col("replaced_by").is_null()).select("concept", term=folded(pl.col("name")))
    heirs = _heirs(names, earlier, terms) if len(names) else {}
    former_terms = (
        pl.concat([earlier.former_terms, earlier.terms])
        .join(terms, on=TERMS.key, how="anti")
        .group_by(TERMS.key)
        .agg(pl.col("preferred").any())
        .sort(TERMS.key)
    )
    return with_replacements(pl.concat([concepts, gone]).sort("code"), heirs), former_terms


def _heirs(names: pl.DataFrame, earlier: StoredTables, terms: pl.DataFrame) -> dict[str, str]:
    """The concept that has a dropped one's name as a term, or else a new one named by one of its terms."""
    old_terms = earlier.terms.join(names, on="concept", how="semi")
    new_names = terms.filter("preferred").join(earlier.concepts, on="concept", how="anti")
    return (
        successors(old_terms, new_names)
        | successors(names, terms)
        | successors(names, terms.filter(IS_DESCRIPTOR))
    )


def without_promoted(concepts: pl.DataFrame, terms: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Retire the concepts of an outdated supplementary file that have since become descriptors."""
    heirs = successors(terms.filter(~IS_DESCRIPTOR, "preferred"), terms.filter(IS_DESCRIPTOR))
    stays = ~pl.col("concept").is_in(list(heirs))
    return with_replacements(concepts, heirs).with_columns(in_mesh=stays), terms.filter(stays)


def year_changes(earlier: StoredTables, concepts: pl.DataFrame, year: int | None) -> pl.DataFrame:
    """How the concepts differ from the year before. NLM revises a year's files, and those changes add up."""
    before = earlier.concepts.filter("in_mesh").select("concept", old_name="name")
    if earlier.year == year:
        before = pl.concat([earlier.changes.select("concept", "old_name"), before]).unique(
            "concept", keep="first"
        )
    # A source without a supplementary file says nothing on which of those concepts were removed.
    kind_is_listed = IS_DESCRIPTOR | concepts.select((~IS_DESCRIPTOR & pl.col("in_mesh")).any()).item()
    change = (
        pl.when(pl.col("replaced_by").is_not_null())
        .then(pl.lit("replaced"))
        .when(~pl.col("in_mesh") & kind_is_listed)
        .then(pl.lit("removed"))
        .when(pl.col("old_name") != pl.col("name"))
        .then(pl.lit("renamed"))
    )
    changed = (
        before.join(concepts, on="concept")
        .with_columns(change=change, current=pl.when("in_mesh").then("concept").otherwise("replaced_by"))
        .drop_nulls("change")
        .join(concepts.select(current="concept", new_name="name"), on="current", how="left")
    )
    return CHANGES.conform(changed.sort("concept"))
