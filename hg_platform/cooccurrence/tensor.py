"""The sparse tensor (year, concept, concept) -> articles, with each concept's and each year's totals."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import scipy.sparse as sp
from numpy.typing import NDArray

from hg_platform.cooccurrence.articles import Articles
from hg_platform.storage.tables import YEAR, Column, Table

ALL_CONCEPTS = -1
_YEAR = Column("year", YEAR, "The year of publication; 0 where the record gives none.")
_ARTICLES = Column("articles", pl.Int32(), "Articles gained, or lost if negative. Add up all parts.")

CELLS = Table(
    name="cells",
    row="one part of a tensor cell",
    key=("year", "code_1", "code_2"),
    columns=(
        _YEAR,
        Column("code_1", pl.Int32(), "The `code` of the concept whose UI sorts first."),
        Column("code_2", pl.Int32(), "The `code` of the other concept."),
        _ARTICLES,
    ),
)
TOTALS = Table(
    name="totals",
    row="one part of a concept's total in a year",
    key=("year", "code"),
    columns=(
        _YEAR,
        Column("code", pl.Int32(), "The concept's `code`, or -1 for all articles that have a concept."),
        _ARTICLES,
    ),
)

_PAIRS_PER_BLOCK = 1 << 18


def count_pairs(matrix: sp.csr_array) -> tuple[NDArray[np.integer], NDArray[np.integer], NDArray[np.int32]]:
    """The upper triangle of X.T @ X as sorted (column, column, count) arrays, for rows of sorted columns.

    Each pair becomes one integer, and a vectorised sort brings equal ones together. That beats a sparse
    product, which visits every pair four times and scatters its writes.
    """
    bits = max(matrix.shape[1] - 1, 1).bit_length()
    key_type = np.uint32 if 2 * bits <= 32 else np.uint64
    columns, lengths = matrix.indices.astype(key_type), np.diff(matrix.indptr).astype(np.int64)
    keys = np.empty((lengths * (lengths - 1) // 2).sum(), key_type)
    filled = 0
    for length in np.flatnonzero(np.bincount(lengths)[2:]) + 2:
        starts = matrix.indptr[:-1][lengths == length]
        step = max(_PAIRS_PER_BLOCK // length, 1)
        for first in range(0, len(starts), step):
            block = columns[starts[first : first + step] + np.arange(length)[:, None]]
            for place, high in enumerate(block[:-1] << bits):
                later = block[place + 1 :]
                np.bitwise_or(high, later, out=keys[filled : filled + later.size].reshape(later.shape))
                filled += later.size
    keys.sort()
    begins = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=begins[1:-1])
    edges = np.flatnonzero(begins)
    cells = keys[edges[:-1]]
    return cells >> bits, cells & (1 << bits) - 1, np.diff(edges).astype(np.int32)


def count_cells(articles: Articles) -> pl.DataFrame:
    def of_year(part: Articles) -> pl.DataFrame:
        first, second, counts = count_pairs(part.roles)
        codes = {"code_1": part.vocabulary.take(first), "code_2": part.vocabulary.take(second)}
        return CELLS.conform(pl.DataFrame({**codes, "articles": counts}).with_columns(year=part.years[0]))

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return pl.concat([CELLS.empty(), *pool.map(of_year, _by_year(articles))])


def count_totals(articles: Articles) -> pl.DataFrame:
    def of_year(part: Articles) -> pl.DataFrame:
        counts = np.append(np.count_nonzero(np.diff(part.roles.indptr)), part.counts)
        present = np.flatnonzero(counts)
        codes = np.append(ALL_CONCEPTS, part.vocabulary)[present]
        frame = pl.DataFrame({"code": codes, "articles": counts[present]})
        return TOTALS.conform(frame.with_columns(year=part.years[0]))

    return pl.concat([TOTALS.empty(), *map(of_year, _by_year(articles))])


def net(parts: pl.LazyFrame, table: Table) -> pl.LazyFrame:
    """Signed parts added up, without the cells that come to nothing."""
    return parts.group_by(table.key).agg(pl.sum("articles")).filter(pl.col("articles") != 0).sort(table.key)


def _by_year(articles: Articles) -> Iterator[Articles]:
    order = np.argsort(articles.years, kind="stable")
    if len(order):
        for rows in np.split(order, np.flatnonzero(np.diff(articles.years[order])) + 1):
            yield articles[rows]
