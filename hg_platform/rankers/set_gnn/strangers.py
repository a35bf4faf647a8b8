"""The paper's negatives: terms that never co-occurred with the rest of a set, found with rows of bits."""

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from hg_platform.cooccurrence.pair_counts import count_pairs

Bits = NDArray[np.uint64]
Places = NDArray[np.integer]

_WORD = 64
_WORDS_PER_BLOCK = 1 << 14


class Strangers:
    def __init__(self, articles: sp.csr_array, ignored: NDArray[np.bool_]) -> None:
        """To have met an ignored term does not count against a term."""
        concepts = articles.shape[1]
        self._everything = np.zeros((1, -(-concepts // _WORD)), np.uint64)
        _set_bits(self._everything, np.zeros(concepts, int), np.arange(concepts))
        self._met = np.zeros((concepts, self._everything.size), np.uint64)
        first, second, _ = count_pairs(articles)
        _set_bits(self._met, first, second)
        _set_bits(self._met, second, first)
        self._met[ignored] = 0

    def draw(self, sets: sp.csr_array, replaced: Places, random: np.random.Generator) -> NDArray[np.intp]:
        """For each set, a term from outside it that has met the fewest of its other terms: none, if possible.

        `replaced` is the place in each set of the term that does not count. No set may hold every term.
        """
        sizes = np.diff(sets.indptr)
        drawn = np.empty(len(sizes), np.intp)
        step = max(_WORDS_PER_BLOCK // self._everything.size, 1)
        for size in np.unique(sizes):
            alike = np.flatnonzero(sizes == size)
            for rows in np.split(alike, range(step, len(alike), step)):
                terms = sets.indices[sets.indptr[rows, None] + np.arange(size)]
                others = terms[np.arange(size) != replaced[rows, None]].reshape(len(rows), size - 1)
                drawn[rows] = _random_bits(self._least_met(terms, others), random)
        return drawn

    def _least_met(self, terms: Places, others: Places) -> Bits:
        # Every term's count of meetings, in binary: one row of bits for each digit.
        digits: list[Bits] = []
        for added, column in enumerate(others.T, start=1):
            carry = self._met[column]
            for place, digit in enumerate(digits):
                digits[place], carry = digit ^ carry, digit & carry
            if added.bit_length() > len(digits):
                digits.append(carry)
        inside = np.zeros((len(terms), self._everything.size), np.uint64)
        _set_bits(inside, np.arange(len(terms))[:, None], terms)
        least = self._everything & ~inside
        for digit in reversed(digits):
            fewer = least & ~digit
            least = np.where(fewer.any(axis=1, keepdims=True), fewer, least)
        return least


def _set_bits(bits: Bits, rows: Places, places: Places) -> None:
    np.bitwise_or.at(bits, (rows, places // _WORD), np.uint64(1) << (places % _WORD).astype(np.uint64))


def _random_bits(bits: Bits, random: np.random.Generator) -> NDArray[np.intp]:
    """The place of one set bit in each row, drawn uniformly: first its word, then the bit in that word."""
    words = _weighted_choices(np.bitwise_count(bits), random)
    chosen = np.take_along_axis(bits, words[:, None], axis=1)
    return words * _WORD + _weighted_choices(
        chosen >> np.arange(_WORD, dtype=np.uint64) & np.uint64(1), random
    )


def _weighted_choices(weights: Places, random: np.random.Generator) -> NDArray[np.intp]:
    reach = weights.cumsum(axis=1, dtype=np.int32)
    return (reach > random.integers(reach[:, -1:])).argmax(axis=1)
