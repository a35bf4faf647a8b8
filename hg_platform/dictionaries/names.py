"""From a text to the concepts that it can mean."""

import polars as pl

from hg_platform.dictionaries.tables import IS_DESCRIPTOR

SUGGESTIONS = 5
LIKENESS = 72
# Descriptors are a tenth of MeSH, but most of what people mean.
DESCRIPTOR_BONUS = 8


def sole_meanings(terms: pl.DataFrame) -> pl.DataFrame:
    """The rows of the terms that mean one concept. A name outranks entry terms."""
    best = terms.filter(pl.col("preferred") == pl.col("preferred").any().over("term"))
    return best.filter(pl.col("term").is_unique())


def similar_concepts(term: str, terms: pl.DataFrame) -> list[str]:
    """The UIs with a term that is spelled like this one or contains it, likeliest first."""
    from rapidfuzz import fuzz, process

    length = pl.col("term").str.len_chars()
    comparable = terms.filter(length.is_between(len(term) // 2, len(term) * 2))
    hits = process.extract(
        term, comparable["term"].to_list(), scorer=fuzz.ratio, score_cutoff=LIKENESS, limit=50
    )
    alike = comparable[[row for _, _, row in hits]].with_columns(
        score=pl.Series([score for _, score, _ in hits], dtype=pl.Float64)
    )
    containing = terms.filter(pl.col("term").str.contains(term, literal=True)).with_columns(
        score=LIKENESS + (100 - LIKENESS) * len(term) / length
    )
    score = pl.col("score") + IS_DESCRIPTOR * DESCRIPTOR_BONUS
    ranked = pl.concat([alike, containing]).sort(-score, "concept")
    return ranked["concept"].unique(maintain_order=True).head(SUGGESTIONS).to_list()
