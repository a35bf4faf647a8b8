"""How much more often than chance concepts meet, as a matrix to factorise."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from hg_platform.cooccurrence.pair_counts import count_pairs


@dataclass(frozen=True)
class Lifts:
    """A lift is P / q: one concept's share of another's co-occurrences, over its share of all."""

    cells: sp.csr_array
    """log(1 + lift) for each two concepts that meet. It is symmetric, so this is its upper triangle."""
    counts: NDArray[np.int32]
    """The articles behind each of those cells."""
    shares: NDArray[np.float64]
    """Each concept's q."""


def log_lifts(articles: sp.csr_array, budget: int) -> Lifts:
    concepts = articles.shape[1]
    first, second, counts = count_pairs(articles)
    first, second = first.astype(np.int32), second.astype(np.int32)
    totals = np.bincount(first, counts, concepts) + np.bincount(second, counts, concepts)
    if len(counts) > budget:
        # A cell is worth the share that it makes up of its rarer concept, so that rare concepts keep theirs.
        worth = counts / np.minimum(totals[first], totals[second])
        kept = np.sort(np.argpartition(-worth, budget)[:budget])
        first, second, counts = first[kept], second[kept], counts[kept]
    lifts = np.log1p(counts * totals.sum() / (totals[first] * totals[second])).astype(np.float32)
    cells = sp.csr_array((lifts, (first, second)), shape=(concepts, concepts))
    return Lifts(cells, counts, totals / max(totals.sum(), 1))
