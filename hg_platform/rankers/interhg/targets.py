"""What InterHG fits: the co-occurrence matrix's cells, or each bridge's largest entries of the tensor."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from hg_platform.cooccurrence.tensor import count_pairs

Places = NDArray[np.integer]


@dataclass(frozen=True)
class Triples:
    """Entries T[i, j, k], each as its legs (k, i) and (k, j)."""

    cells: sp.csr_array
    """The upper triangle of the targets, with only the cells that are legs."""
    legs: Places
    """Two rows of places among those cells."""


def cell_targets(articles: sp.csr_array, budget: int) -> sp.csr_array:
    """log(1 + P / q) for each pair that co-occurs. It is symmetric, so this is its upper triangle."""
    concepts = articles.shape[1]
    first, second, counts = count_pairs(articles)
    first, second = first.astype(np.int32), second.astype(np.int32)
    totals = np.bincount(first, counts, concepts) + np.bincount(second, counts, concepts)
    if len(counts) > budget:
        # A cell is worth the share that it makes up of its rarer concept, so no concept is left without.
        worth = counts / np.minimum(totals[first], totals[second])
        kept = np.sort(np.argpartition(-worth, budget)[:budget])
        first, second, counts = first[kept], second[kept], counts[kept]
    targets = np.log1p(counts * totals.sum() / (totals[first] * totals[second])).astype(np.float32)
    return sp.csr_array((targets, (first, second)), shape=(concepts, concepts))


def both_ways(cells: sp.csr_array) -> sp.csr_array:
    """The whole symmetric matrix, with each cell's place in the upper triangle for a value."""
    numbered = sp.csr_array((np.arange(1, cells.nnz + 1), cells.indices, cells.indptr), shape=cells.shape)
    whole = sp.csr_array(numbered + numbered.T).sorted_indices()
    whole.data -= 1
    return whole


def largest_triples(cells: sp.csr_array, per_bridge: int) -> Triples:
    whole = both_ways(cells)
    # With a bridge's legs in falling order, only a pair that few others outrank on both legs can be kept.
    better, worse = np.triu_indices(per_bridge + 1, 1)
    possible = (better + 1) * worse - better * (better + 1) // 2 <= per_bridge
    better, worse = better[possible], worse[possible]
    chosen = [np.empty((2, 0), np.intp)]
    for legs in np.split(whole.data, whole.indptr[1:-1]):
        legs = legs[np.argsort(-cells.data[legs], kind="stable")]
        inside = worse < len(legs)
        pairs = np.stack([legs[better[inside]], legs[worse[inside]]])
        chosen.append(pairs[:, np.argsort(-cells.data[pairs].sum(axis=0), kind="stable")[:per_bridge]])
    used, legs = np.unique(np.hstack(chosen), return_inverse=True)
    kept = (cells.data[used], cells.indices[used], np.searchsorted(used, cells.indptr))
    return Triples(sp.csr_array(kept, shape=cells.shape), legs.reshape(2, -1))
