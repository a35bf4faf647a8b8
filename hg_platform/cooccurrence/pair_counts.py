"""The upper triangle of X.T @ X, for a matrix whose rows have sorted columns.

Each pair becomes one 32-bit integer, and a vectorised sort brings equal ones together, in blocks that fit the
processor's cache. That beats a sparse product, which visits every pair four times and scatters its writes.
"""

from itertools import pairwise

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

Integers = NDArray[np.integer]

_PAIRS_PER_BLOCK = 1 << 17
_ENTRY_BITS = 31


class PairCounter:
    """Counts pairs apart for each stratum of the articles, such as their year.

    A row of the result is a stratum and a first column; `strata` and `firsts` list the rows in order.
    """

    def __init__(self, matrix: sp.csr_array, strata: Integers) -> None:
        width, lengths = max(matrix.shape[1], 2), np.diff(matrix.indptr)
        self._columns = matrix.indices.astype(np.uint32)
        self._column_bits = (width - 1).bit_length()
        keys = np.repeat(strata.astype(np.uint64) * width, lengths)
        keys += self._columns
        keys <<= _ENTRY_BITS
        keys |= np.arange(len(keys), dtype=np.uint32)
        keys.sort()
        self._entries = keys.astype(np.int32) & (1 << _ENTRY_BITS) - 1
        keys >>= _ENTRY_BITS
        self._row_starts = _run_edges(keys)
        self.strata, self.firsts = divmod(keys[self._row_starts[:-1]].astype(np.int64), width)
        # An entry pairs with those that follow it in its article.
        self._partners = np.repeat(matrix.indptr[1:] - 1, lengths).take(self._entries) - self._entries

    @property
    def blocks(self) -> list[slice]:
        """Runs of rows that have few enough pairs, and few enough rows for a key to hold."""
        pairs = np.add.reduceat(self._partners, self._row_starts[:-1], dtype=np.int64).cumsum()
        labels = pairs // _PAIRS_PER_BLOCK + (np.arange(len(pairs)) >> 32 - self._column_bits)
        return [slice(*ends) for ends in pairwise(_run_edges(labels).tolist())]

    def count(self, block: slice) -> tuple[Integers, Integers, NDArray[np.int32]]:
        """A block's cells in order: the row within the block, the second column and the count."""
        starts = self._row_starts[block.start : block.stop + 1]
        entries, partners = (array[starts[0] : starts[-1]] for array in (self._entries, self._partners))
        before = np.append(0, partners.cumsum())
        places = np.repeat(entries + 1 - before[:-1], partners)
        places += np.arange(len(places))
        keys = self._columns.take(places)
        rows = np.arange(len(starts) - 1, dtype=np.uint32) << self._column_bits
        keys |= np.repeat(rows, np.diff(before[starts - starts[0]]))
        keys.sort()
        edges = _run_edges(keys)
        cells = keys.take(edges[:-1])
        return (
            cells >> self._column_bits,
            cells & (1 << self._column_bits) - 1,
            np.diff(edges).astype(np.int32),
        )


def count_pairs(matrix: sp.csr_array) -> tuple[Integers, Integers, NDArray[np.int32]]:
    """Sorted (column, column, count) arrays over all rows."""
    counter, none = PairCounter(matrix, np.zeros(matrix.shape[0], int)), np.empty(0, np.int32)
    counted = ((counter.firsts[block], *counter.count(block)) for block in counter.blocks)
    parts = [(firsts.take(rows), seconds, counts) for firsts, rows, seconds, counts in counted]
    firsts, seconds, counts = (np.concatenate(arrays) for arrays in zip((none,) * 3, *parts, strict=True))
    return firsts, seconds, counts


def _run_edges(values: Integers) -> NDArray[np.intp]:
    """Where each run of equal values begins, and where the last one ends."""
    begins = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:-1])
    return np.flatnonzero(begins)
