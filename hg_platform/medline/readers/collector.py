"""Gathers what a reader finds, and turns it into columns.

A file repeats a few thousand terms a million times, so records hold only the terms' numbers.
"""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from enum import IntEnum
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from hg_platform.medline.events import EVENTS, NAMES, FileContent
from hg_platform.storage.manifest import FileCounts

RETRACTED_UI = "D016441"
RETRACTED_NAME = "retracted publication"
IDENTIFIER = re.compile(r"\s*0*([1-9][0-9]{0,8})\s*")
RECORD = {
    "pmid": pl.Int64,
    "version": pl.Int32,
    "deleted": pl.Boolean,
    "date": pl.String,
    "title": pl.String,
    "journal": pl.String,
    "retraction_link": pl.Boolean,
    "terms_end": pl.Int64,
}


class RecordError(Exception):
    """A fault within one record. The reader adds the file and the position."""


class Kind(IntEnum):
    DESCRIPTOR = 0
    QUALIFIER = 1
    """It follows its descriptor."""
    SUBSTANCE = 2
    PUBLICATION_TYPE = 3


class Term(NamedTuple):
    kind: Kind
    name: str
    ui: str | None = None
    major: bool = False


class _Numbers(dict[str, tuple[int, ...]]):
    """The numbers of the terms in a piece of a file, which is read only when it is first seen."""

    def __init__(self, read: Callable[[str], Iterable[Term]]) -> None:
        self._read = read
        self.terms: dict[Term, int] = {}

    def __missing__(self, piece: str) -> tuple[int, ...]:
        self[piece] = found = tuple(
            [self.terms.setdefault(term, len(self.terms)) for term in self._read(piece)]
        )
        return found


class Collector:
    def __init__(self, read_terms: Callable[[str], Iterable[Term]]) -> None:
        self._numbers = _Numbers(read_terms)
        self._uses = array("i")
        self._records: list[tuple[int, int, bool, str, str, str, bool, int]] = []
        self.skipped: Counter[str] = Counter()

    def add(
        self,
        key: tuple[int, int],
        date: str,
        title: str,
        journal: str,
        retraction_link: bool,
        pieces: Iterable[str],
    ) -> None:
        """A record, with the pieces of text that hold its terms."""
        self._uses.extend(chain.from_iterable(map(self._numbers.__getitem__, pieces)))
        self._records.append((*key, False, date, title, journal, retraction_link, len(self._uses)))

    def delete(self, keys: Iterable[tuple[int, int]]) -> None:
        self._records += [(*key, True, "", "", "", False, len(self._uses)) for key in keys]

    def content(self) -> FileContent:
        records = pl.DataFrame(
            dict(zip(RECORD, zip(*self._records, strict=True), strict=False)) or None, RECORD
        )
        terms = _term_table(self._numbers.terms)
        rows = np.repeat(np.arange(len(records), dtype=np.uint32), np.diff(records["terms_end"], prepend=0))
        uses = _Uses(terms, rows, np.asarray(self._uses), len(records))
        events = EVENTS.conform(
            records.with_columns(
                _on_one_line("title"),
                _on_one_line("journal"),
                year=pl.col("date").str.extract(r"(?:^|[^0-9])([0-9]{4})(?:[^0-9]|$)"),
                retracted=pl.col("retraction_link") | uses.flagged("retracts"),
                **uses.columns(),
            )
        )
        deletions = int(events["deleted"].sum())
        counts = FileCounts(
            records=len(events) - deletions,
            deletions=deletions,
            with_year=events["year"].count(),
            with_headings=int((events["descriptors"].list.len() > 0).sum()),
            named_headings=uses.count("named"),
            skipped=dict(self.skipped),
        )
        return FileContent(events, _names(terms), counts)


def record_key(pmid: str, version: str) -> tuple[int, int]:
    return _identifier("PMID", pmid), 1 if version in ("", "1") else _identifier("version", version)


def _identifier(what: str, text: str) -> int:
    if match := IDENTIFIER.fullmatch(text):
        return int(match[1])
    raise RecordError(f"the {what} is {text[:40]!r}, and must be a number from 1 to 999999999")


def _on_one_line(column: str) -> pl.Expr:
    return pl.col(column).str.replace_all(r" *[\t\n\r][ \t\n\r]*", " ").str.strip_chars().replace("", None)


def _term_table(terms: Iterable[Term]) -> pl.DataFrame:
    schema = {"kind": pl.Int8, "name": pl.String, "ui": pl.String, "major": pl.Boolean}
    kind, name, ui = pl.col("kind"), pl.col("name"), pl.col("ui")
    is_concept = kind.is_in([Kind.DESCRIPTOR.value, Kind.SUBSTANCE.value])
    retracts = ui.eq_missing(RETRACTED_UI) | (ui.is_null() & (name.str.to_lowercase() == RETRACTED_NAME))
    return pl.DataFrame(
        dict(zip(schema, zip(*terms, strict=True), strict=False)) or None, schema
    ).with_columns(
        value=pl.when(is_concept)
        .then(pl.coalesce(ui, name))
        .when(kind == Kind.QUALIFIER.value)
        .then(name.str.to_lowercase())
        .otherwise(name),
        is_concept=is_concept,
        named=is_concept & ui.is_null(),
        retracts=(kind == Kind.PUBLICATION_TYPE.value) & retracts,
    )


def _names(terms: pl.DataFrame) -> pl.DataFrame:
    named = terms.filter("is_concept", pl.col("ui").is_not_null(), pl.col("name") != "")
    return named.select(concept="ui", name="name").unique("concept", keep="first").sort("concept").cast(NAMES)


class _Uses:
    """Each use of a term by a record, in file order."""

    def __init__(self, terms: pl.DataFrame, rows: np.ndarray, numbers: np.ndarray, records: int) -> None:
        self._terms, self._rows, self._numbers, self._records = terms, rows, numbers, records

    def count(self, flag: str) -> int:
        return int(self._of(flag).sum())

    def flagged(self, flag: str) -> pl.Series:
        return pl.Series(np.bincount(self._rows[self._of(flag)], minlength=self._records) > 0)

    def columns(self) -> dict[str, pl.Series]:
        kinds, rows = self._of("kind"), self._rows
        texts = self._terms["value"].unique().sort()
        values = (self._terms["value"].rank("dense") - 1).to_numpy().astype(np.int64)[self._numbers]
        is_descriptor, is_qualifier = kinds == Kind.DESCRIPTOR, kinds == Kind.QUALIFIER
        headings = values[np.maximum.accumulate(np.where(is_descriptor, np.arange(len(rows)), 0))]
        is_major = self._of("major") & (is_descriptor | is_qualifier)
        pairs, places = np.unique((headings * len(texts) + values)[is_qualifier], return_inverse=True)
        qualified = texts.gather(pairs // max(len(texts), 1)) + "/" + texts.gather(pairs % max(len(texts), 1))
        is_substance, is_type = kinds == Kind.SUBSTANCE, kinds == Kind.PUBLICATION_TYPE
        return {
            "descriptors": self._lists(rows[is_descriptor], values[is_descriptor], texts),
            "major": self._lists(rows[is_major], headings[is_major], texts),
            "qualifiers": self._lists(rows[is_qualifier], places, qualified),
            "supplementary": self._lists(rows[is_substance], values[is_substance], texts),
            "publication_types": self._lists(rows[is_type], values[is_type], texts),
        }

    def _of(self, column: str) -> np.ndarray:
        return self._terms[column].to_numpy()[self._numbers]

    def _lists(self, rows: np.ndarray, values: np.ndarray, texts: pl.Series) -> pl.Series:
        """For each record, its distinct texts in order."""
        first = np.sort(np.unique(rows.astype(np.int64) * len(texts) + values, return_index=True)[1])
        lists = (
            pl.DataFrame({"row": rows[first], "text": texts.gather(values[first])})
            .set_sorted("row")
            .group_by("row", maintain_order=True)
            .agg("text")
        )
        places = np.full(self._records, len(lists))
        places[lists["row"].to_numpy()] = np.arange(len(lists))
        return pl.concat([lists["text"], pl.Series([[]], dtype=pl.List(pl.String))]).gather(places)
