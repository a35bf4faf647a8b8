"""Concepts that took the place of others, as a new MeSH year or the articles reveal them."""

import numpy as np
import polars as pl

from hg_platform.dictionaries.codes import UI_PATTERN, code_expr
from hg_platform.dictionaries.names import sole_meanings
from hg_platform.dictionaries.tables import IS_DESCRIPTOR, StoredTables, bare_concepts, folded

# NLM numbers concepts in the order that it drafts them, and publishes some drafts a few years later.
SERIAL = pl.col("concept").str.slice(1).cast(pl.Int32)
SETTLED_SHARE = 0.99
INHERITED = ("semantic_types", "mapped_headings", "pharmacological_actions", "registry_numbers")


def successors(gone: pl.DataFrame, terms: pl.DataFrame) -> dict[str, str]:
    """For concepts that left MeSH (concept, term), the only one that now has such a term."""
    heirs = sole_meanings(terms.join(gone, on="term", how="semi")).select("term", heir="concept")
    links = gone.join(heirs, on="term").select("concept", "heir").unique()
    return dict(links.filter(pl.col("concept").is_unique()).iter_rows())


def with_replacements(concepts: pl.DataFrame, found: dict[str, str]) -> pl.DataFrame:
    """Record these replacements, and point every chain at its end."""
    known = concepts.select("concept", "replaced_by").drop_nulls()
    links: dict[str, str] = dict(known.iter_rows()) | found
    ends = {old: end for old in links if (end := _end_of_chain(old, links)) != old}
    return concepts.with_columns(
        replaced_by=pl.col("concept").replace_strict(ends, default=None, return_dtype=pl.String)
    )


def _end_of_chain(concept: str, links: dict[str, str]) -> str:
    seen = set()
    while concept in links and concept not in seen:
        seen.add(concept)
        concept = links[concept]
    return concept


def with_article_concepts(tables: StoredTables, names: pl.DataFrame) -> pl.DataFrame:
    """The dictionary's concepts, the ones that only articles know, and the replacements between them."""
    known = tables.concepts
    used = names.filter(pl.col("concept").str.contains(UI_PATTERN)).with_columns(
        code=code_expr(pl.col("concept"))
    )
    unknown = used.filter(~pl.col("code").is_in(known["code"].implode()))
    if unknown.is_empty():
        return known
    added = (
        unknown.group_by("concept", "code")
        .agg(pl.col("name").drop_nulls().last())
        .with_columns(pl.col("name").fill_null(pl.col("concept")))
        .with_columns(term=folded(pl.col("name")), newer=_is_newer(known))
    )
    terms = tables.find_terms(added["term"])
    new_descriptors = added.filter(IS_DESCRIPTOR & pl.col("newer")).filter(pl.col("term").is_unique())
    promoted = _promotions(new_descriptors, terms, used)
    new_terms = new_descriptors.select("term", "concept", preferred=True).join(terms, on="term", how="anti")
    descriptor_terms = pl.concat([terms.filter(IS_DESCRIPTOR), new_terms])
    found = (
        # A newer concept that shares a term with an older one of its kind was split from it.
        successors(added.filter(~pl.col("newer")), terms)
        | successors(added.filter(~IS_DESCRIPTOR), descriptor_terms)
        | promoted
    )
    rows = _inheriting(bare_concepts(added), known, promoted).sort("code")
    return with_replacements(_spliced(known, rows), found)


def _spliced(known: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    """Merge two tables that are sorted by code. New UIs come in a few runs, so slices beat a sort."""
    places = np.searchsorted(known["code"].to_numpy(), rows["code"].to_numpy())
    cuts, firsts, counts = np.unique(places, return_index=True, return_counts=True)
    pieces, start = [], 0
    for cut, first, count in zip(cuts.tolist(), firsts.tolist(), counts.tolist(), strict=True):
        pieces += [known.slice(start, cut - start), rows.slice(first, count)]
        start = cut
    return pl.concat([*pieces, known.slice(start)], rechunk=True)


def _is_newer(known: pl.DataFrame) -> pl.Expr:
    """Whether an unknown UI was given out after the dictionary's, rather than withdrawn before it."""
    descriptors, supplementary = known.select(
        SERIAL.filter(kind).quantile(SETTLED_SHARE, "lower").fill_null(0).alias(str(number))
        for number, kind in enumerate((IS_DESCRIPTOR, ~IS_DESCRIPTOR))
    ).row(0)
    return pl.when(IS_DESCRIPTOR).then(descriptors).otherwise(supplementary) < SERIAL


def _promotions(new_descriptors: pl.DataFrame, terms: pl.DataFrame, used: pl.DataFrame) -> dict[str, str]:
    """Supplementary concepts that a new descriptor is named after, with that descriptor."""
    matches = (
        sole_meanings(terms)
        .filter(~IS_DESCRIPTOR)
        .join(new_descriptors.select("term", heir="concept"), on="term")
        .with_columns(code=code_expr(pl.col("concept")))
    )
    # An entry term alone is no proof while articles still carry the old concept.
    in_use = used["code"].filter(used["code"].is_in(matches["code"].implode()))
    proven = matches.filter(pl.col("preferred") | ~pl.col("code").is_in(in_use.implode()))
    by_old_concept = sole_meanings(proven.select(term="concept", concept="heir", preferred="preferred"))
    return dict(by_old_concept.select("term", "concept").iter_rows())


def _inheriting(rows: pl.DataFrame, known: pl.DataFrame, promoted: dict[str, str]) -> pl.DataFrame:
    """Give each promoted descriptor what the dictionary says of its supplementary concept."""
    legacies = known.filter(pl.col("concept").is_in(list(promoted))).select(
        pl.col("concept").replace(promoted),
        *INHERITED,
        types_inherited=pl.col("semantic_types").list.len() > 0,
    )
    return rows.update(legacies, on="concept")
