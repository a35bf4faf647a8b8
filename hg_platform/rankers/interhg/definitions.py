"""Def(t): the concepts that define each semantic type."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hg_platform.cooccurrence.articles import scrambled
from hg_platform.dictionaries.codes import Codes, to_uis
from hg_platform.dictionaries.dictionary import Dictionary
from hg_platform.dictionaries.tables import folded

LONGEST_TERM = 6
SHORTEST_ENTRY_TERM = 4
_WORD = re.compile(r"\w[\w'-]*")


@dataclass(frozen=True)
class Definitions:
    """The types whose Def is not empty, in order."""

    numbers: NDArray[np.int32]
    """The digits of each TUI."""
    places: NDArray[np.int64]
    """A row of places in the vocabulary for each type, padded with -1."""
    carriers: NDArray[np.int64]
    """How many concepts of the vocabulary carry each type."""


def define_types(dictionary: Dictionary, vocabulary: Codes, members: int, seed: int) -> Definitions:
    """What a type's name and definition mention, and a sample of the concepts that carry it."""
    types = dictionary.describe(vocabulary).select(semantic_type="semantic_types").with_row_index("place")
    shuffled = types[np.argsort(scrambled(vocabulary, seed))].select("semantic_type", "place")
    carried = shuffled.explode("semantic_type").drop_nulls()
    rows = pl.concat([_mentions(dictionary, vocabulary), carried.group_by("semantic_type").head(members)])
    by_type = (
        rows.group_by("semantic_type")
        .agg(pl.col("place").unique().sort())
        .join(carried.group_by("semantic_type").len(), on="semantic_type", how="left")
        .sort("semantic_type")
    )
    places = np.full((len(by_type), max(by_type["place"].list.len(), default=0)), -1)
    for row, own in zip(places, by_type["place"], strict=True):
        row[: len(own)] = own
    numbers = np.array(by_type["semantic_type"].str.slice(1), np.int32)
    return Definitions(numbers, places, np.array(by_type["len"].fill_null(0), np.int64))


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
