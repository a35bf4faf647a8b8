"""What a new MeSH year keeps of the earlier ones, and what it changes."""

from dataclasses import dataclass

import polars as pl

from hg_platform.dictionaries.replacements import successors, with_replacements
from hg_platform.dictionaries.tables import CHANGES, IS_DESCRIPTOR, TERMS, folded


@dataclass(frozen=True)
class Vocabulary:
    concepts: pl.DataFrame
    terms: pl.DataFrame
    former_terms: pl.DataFrame


def following(earlier: Vocabulary, concepts: pl.DataFrame, terms: pl.DataFrame) -> Vocabulary:
    """This year's concepts and terms, with the ones that it dropped kept beside them."""
    gone = earlier.concepts.join(concepts, on="concept", how="anti").with_columns(in_mesh=False)
    names = gone.filter(pl.col("replaced_by").is_null()).select("concept", term=folded(pl.col("name")))
    heirs = successors(names, terms) | successors(names, terms.filter(IS_DESCRIPTOR))
    former_terms = (
        pl.concat([earlier.former_terms, earlier.terms])
        .join(terms, on=TERMS.key, how="anti")
        .group_by(TERMS.key)
        .agg(pl.col("preferred").any())
        .sort(TERMS.key)
    )
    return Vocabulary(with_replacements(pl.concat([concepts, gone]).sort("code"), heirs), terms, former_terms)


def changes_between(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """The concepts that were in MeSH before, and now have another name or are gone."""
    names = after.select(current="concept", new_name="name")
    compared = (
        before.filter("in_mesh")
        .select("concept", old_name="name")
        .join(after, on="concept")
        .with_columns(current=pl.when("in_mesh").then("concept").otherwise("replaced_by"))
        .join(names, on="current", how="left")
    )
    change = (
        pl.when(pl.col("replaced_by").is_not_null())
        .then(pl.lit("replaced"))
        .when(~pl.col("in_mesh"))
        .then(pl.lit("removed"))
        .when(pl.col("old_name") != pl.col("new_name"))
        .then(pl.lit("renamed"))
    )
    return CHANGES.conform(compared.with_columns(change=change).drop_nulls("change").sort("concept"))
