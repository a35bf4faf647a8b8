"""The counted articles, and views of them by year or with some hidden."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
import scipy.sparse as sp
from numpy.typing import NDArray

from hg_platform.cooccurrence.articles import (
    UNDATED,
    Articles,
    Counts,
    Pmids,
    is_withheld,
    role_matrix,
    scrambled,
    stacked,
)
from hg_platform.cooccurrence.index import Index
from hg_platform.cooccurrence.tensor import ALL_CONCEPTS, count_totals
from hg_platform.dictionaries.codes import Codes, locate

Rows = NDArray[np.integer]
LAST_YEAR = 9999


@dataclass(frozen=True)
class Shard:
    """An index, less the citations that later updates replaced or deleted."""

    index: Index
    superseded: Pmids

    @cached_property
    def live(self) -> NDArray[np.bool_]:
        live = np.ones(len(self.index.pmids), bool)
        live[self.index.rows_of(self.superseded)] = False
        return live

    def live_rows_of(self, pmids: Pmids) -> Rows:
        rows = self.index.rows_of(pmids)
        return rows[locate(self.superseded, self.index.pmids[rows]) < 0]


@dataclass(frozen=True)
class _Period:
    """The articles of some years, with each replaced concept folded into its successor."""

    shards: Sequence[Shard]
    year_totals: pl.LazyFrame
    replacements: Mapping[int, int]
    first_year: int = UNDATED
    last_year: int = LAST_YEAR
    _column_maps: dict[int, NDArray[np.int32]] = field(default_factory=dict, init=False)

    @cached_property
    def _replaced(self) -> tuple[Codes, Codes]:
        old, new = np.array(sorted(self.replacements.items()), np.int32).reshape(-1, 2).T
        return old, new

    def _current(self, codes: Codes) -> Codes:
        old, new = self._replaced
        places, current = locate(codes, old), codes.copy()
        current[places[places >= 0]] = new[places >= 0]
        return current

    @cached_property
    def _stored_totals(self) -> pl.DataFrame:
        inside = self.year_totals.filter(pl.col("year").is_between(self.first_year, self.last_year))
        totals = inside.group_by("code").agg(pl.sum("articles")).filter(pl.col("articles") > 0)
        return totals.sort("code").collect()

    @cached_property
    def vocabulary(self) -> Codes:
        return np.unique(self._current(self._stored_totals["code"].to_numpy()[1:]))

    @cached_property
    def size(self) -> int:
        return int(self._stored_totals.filter(code=ALL_CONCEPTS)["articles"].sum())

    @cached_property
    def totals(self) -> Counts:
        codes, counts = (column.to_numpy()[1:] for column in self._stored_totals)
        columns = locate(self.vocabulary, self._current(codes))
        totals = np.bincount(columns, counts, len(self.vocabulary)).astype(np.int64)
        # An article with both a concept and its successor has been counted twice.
        old = self._replaced[0]
        for number in range(len(self.shards)) if len(old) else ():
            rows = self.rows(number, old, as_stored=True)
            stored = self.shards[number].index.articles.roles[rows].indices
            totals -= np.bincount(self._column_map(number)[stored], minlength=len(totals))
            totals += self.articles(number, rows).counts
        return totals

    def rows(self, number: int, codes: Codes | None, *, as_stored: bool = False) -> Rows:
        shard = self.shards[number]
        if codes is None:
            return self.kept(number, np.flatnonzero(np.diff(shard.index.row_starts)))
        old, new = self._replaced
        wanted = codes if as_stored else np.append(codes, old[np.isin(new, codes)])
        return self.kept(number, shard.index.rows_with(wanted))

    def kept(self, number: int, rows: Rows) -> Rows:
        shard = self.shards[number]
        if len(shard.superseded):
            rows = rows[shard.live[rows]]
        if (self.first_year, self.last_year) != (UNDATED, LAST_YEAR):
            years = shard.index.years[rows]
            rows = rows[(years >= self.first_year) & (years <= self.last_year)]
        return rows

    def articles(self, number: int, rows: Rows) -> Articles:
        stored = self.shards[number].index.articles[rows]
        columns = self._column_map(number).take(stored.roles.indices)
        shape = (len(rows), len(self.vocabulary))
        roles = sp.csr_array((stored.roles.data, columns, stored.roles.indptr), shape=shape)
        if self.replacements and not roles.has_canonical_format:
            roles = role_matrix(stored.entry_rows, columns, roles.data, shape)
        return Articles(stored.pmids, stored.years, roles, self.vocabulary)

    def _column_map(self, number: int) -> NDArray[np.int32]:
        if number not in self._column_maps:
            codes = self._current(self.shards[number].index.vocabulary)
            self._column_maps[number] = np.searchsorted(self.vocabulary, codes).astype(np.int32)
        return self._column_maps[number]


@dataclass(frozen=True)
class Corpus:
    """Live, unretracted articles that have at least one concept.

    Arrays over concepts follow `vocabulary`. A view by years has a vocabulary of its own, which holds nothing
    from other years. A view that hides articles keeps its parent's, so some of its totals may be zero.
    """

    _period: _Period
    _hidden: Pmids = field(default_factory=lambda: np.empty(0, np.int64))
    _withholds: bool = False

    @classmethod
    def of(cls, shards: Sequence[Shard], year_totals: pl.LazyFrame, replacements: Mapping[int, int]) -> Self:
        return cls(_Period(shards, year_totals, replacements))

    @classmethod
    def from_citations(cls, citations: pl.DataFrame, replacements: Mapping[int, int] | None = None) -> Self:
        """A corpus in memory, from rows of the `citations` table."""
        index = Index.build(citations.sort("pmid"))
        shards = [Shard(index, np.empty(0, np.int64))] if len(citations) else []
        return cls.of(shards, count_totals(index.articles).lazy(), replacements or {})

    def until(self, year: int | None) -> Self:
        """The articles published in or before a year; with None, all of them."""
        return self if year is None else self._within(UNDATED + 1, year)

    def after(self, year: int) -> Self:
        return self._within(year + 1, LAST_YEAR)

    def hiding(self, pmids: Pmids) -> Self:
        return replace(self, _hidden=np.union1d(self._hidden, pmids))

    def withholding(self) -> Self:
        """Without the articles that `is_withheld` names."""
        return replace(self, _withholds=True)

    @property
    def vocabulary(self) -> Codes:
        return self._period.vocabulary

    @property
    def size(self) -> int:
        return self._period.size - self._left_out[0]

    @cached_property
    def totals(self) -> Counts:
        """The number of articles that have each concept."""
        return self._period.totals - self._left_out[1]

    @cached_property
    def year_sizes(self) -> dict[int, int]:
        """The number of dated articles in each year, in order, before any were hidden."""
        period = self._period
        inside = pl.col("year").is_between(max(period.first_year, UNDATED + 1), period.last_year)
        sizes = period.year_totals.filter(inside, code=ALL_CONCEPTS).group_by("year").agg(pl.sum("articles"))
        return dict(sizes.filter(pl.col("articles") > 0).sort("year").collect().iter_rows())

    def columns(self, codes: Codes) -> NDArray[np.intp]:
        """Each concept's place in the vocabulary, or -1."""
        return locate(self.vocabulary, codes)

    def totals_of(self, codes: Codes) -> Counts:
        return np.append(self.totals, 0)[self.columns(codes)]

    def pmids(self, codes: Codes | None = None) -> Pmids:
        """The sorted PMIDs of the articles that have any of these concepts; with None, of all."""
        parts = [self._period.shards[number].index.pmids[rows] for number, rows in self._select(codes)]
        return np.sort(np.concatenate([np.empty(0, np.int64), *parts]), kind="stable")

    def batches(self, codes: Codes | None = None) -> Iterator[Articles]:
        """Those articles a segment at a time, so that memory stays flat however many there are."""
        for number, rows in self._select(codes):
            yield self._period.articles(number, rows)

    def articles(self, codes: Codes | None = None, limit: int | None = None, seed: int = 0) -> Articles:
        """Those articles in PMID order. Past the limit, a uniform sample that depends on the PMIDs alone."""
        selected = list(self._select(codes))
        if limit is not None and sum(len(rows) for _, rows in selected) > limit:
            draws = [
                scrambled(self._period.shards[number].index.pmids[rows], seed) for number, rows in selected
            ]
            bar = np.partition(np.concatenate(draws), limit)[limit]
            selected = [
                (number, rows[draw < bar]) for (number, rows), draw in zip(selected, draws, strict=True)
            ]
        return stacked([self._period.articles(*part) for part in selected], self.vocabulary)

    def lookup(self, pmids: Pmids) -> Articles:
        """Those of these sorted PMIDs that the view holds."""
        parts = [(number, self._visible(number, rows)) for number, rows in self._find(pmids)]
        return stacked([self._period.articles(*part) for part in parts if len(part[1])], self.vocabulary)

    def _within(self, first: int, last: int) -> Self:
        period = self._period
        narrowed = replace(
            period, first_year=max(first, period.first_year), last_year=min(last, period.last_year)
        )
        return replace(self, _period=narrowed)

    def _select(self, codes: Codes | None) -> Iterator[tuple[int, Rows]]:
        for number in range(len(self._period.shards)):
            if len(rows := self._visible(number, self._period.rows(number, codes))):
                yield number, rows

    def _find(self, pmids: Pmids) -> Iterator[tuple[int, Rows]]:
        for number, shard in enumerate(self._period.shards):
            rows = self._period.kept(number, shard.index.rows_of(pmids))
            yield number, rows[shard.index.row_starts[rows + 1] > shard.index.row_starts[rows]]

    def _visible(self, number: int, rows: Rows) -> Rows:
        return rows[~self._is_left_out(number, rows)] if len(self._hidden) or self._withholds else rows

    def _is_left_out(self, number: int, rows: Rows) -> NDArray[np.bool_]:
        pmids = self._period.shards[number].index.pmids[rows]
        hidden = locate(self._hidden, pmids) >= 0
        return hidden | is_withheld(pmids) if self._withholds else hidden

    @cached_property
    def _left_out(self) -> tuple[int, Counts]:
        period = self._period
        size, counts = 0, np.zeros(len(self.vocabulary), np.int64)
        everything = ((number, period.rows(number, None)) for number in range(len(period.shards)))
        for number, candidates in everything if self._withholds else self._find(self._hidden):
            if len(rows := candidates[self._is_left_out(number, candidates)]):
                size += len(rows)
                counts += period.articles(number, rows).counts
        return size, counts
