"""Def(t): the concepts that define each semantic type."""

import re

import numpy as np
import polars as pl

from hg_platform.cooccurrence.articles import Counts
from hg_platform.dictionaries.codes import Codes, to_uis
from hg_platform.dictionaries.dictionary import Dictionary
from hg_platform.dictionaries.tables import folded

LONGEST_TERM = 6
SHORTEST_ENTRY_TERM = 4
_WORD = re.compile(r"\w[\w'-]*")


def typed_concepts(dictionary: Dictionary, vocabulary: Codes) -> pl.DataFrame:
    """A `semantic_type` and a `place` in the vocabulary for each type that a concept carries."""
    types = dictionary.describe(vocabulary).select(semantic_type="semantic_types").with_row_index("place")
    return types.explode("semantic_type").drop_nulls().select("semantic_type", "place")


def definitions(dictionary: Dictionary, vocabulary: Codes, counts: Counts, members: int) -> pl.DataFrame:
    """Sorted rows of `semantic_type` and `place`: what a type's text mentions, and its commonest members."""
    typed = typed_concepts(dictionary, vocabulary)
    commonest = typed[np.argsort(-counts[typed["place"].to_numpy()], kind="stable")]
    rows = pl.concat([_mentions(dictionary, vocabulary), commonest.group_by("semantic_type").head(members)])
    return rows.unique().sort("semantic_type", "place")


def _mentions(dictionary: Dictionary, vocabulary: Codes) -> pl.DataFrame:
    text = folded(pl.concat_str("name", "definition", separator=". ", ignore_nulls=True))
    texts = dictionary.semantic_types.select("semantic_type", text)
    phrases = pl.DataFrame(
        [(semantic_type, phrase) for semantic_type, text in texts.iter_rows() for phrase in _phrases(text)],
        {"semantic_type": pl.String, "term": pl.String},
        orient="row",
    )
    # Short entry terms are mostly acronyms, which pass for words once case is folded: WHO, for one.
    terms = dictionary.terms.filter(
        pl.col("preferred") | (pl.col("term").str.len_bytes() >= SHORTEST_ENTRY_TERM)
    )
    places = to_uis(vocabulary).to_frame().with_row_index("place")
    return terms.join(phrases, on="term").join(places, on="concept").select("semantic_type", "place")


def _phrases(text: str) -> set[str]:
    words = list(_WORD.finditer(text))
    return {
        text[first.start() : last.end()]
        for place, first in enumerate(words)
        for last in words[place : place + LONGEST_TERM]
    }
