"""Each bridge's largest entries of the tensor, which the Tensor variant fits."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from hg_platform.rankers.lifts import Lifts

Places = NDArray[np.integer]


@dataclass(frozen=True)
class Triples:
    """Entries T[i, j, k], each as its legs (k, i) and (k, j)."""

    cells: sp.csr_array
    """The upper triangle of the targets, with only the cells that are legs."""
    legs: Places
    """Two rows of places among those cells."""


def both_ways(cells: sp.csr_array) -> sp.csr_array:
    """The whole symmetric matrix, with each cell's place in the upper triangle for a value."""
    numbered = sp.csr_array((np.arange(1, cells.nnz + 1), cells.indices, cells.indptr), shape=cells.shape)
    whole = sp.csr_array(numbered + numbered.T).sorted_indices()
    whole.data -= 1
    return whole


def largest_triples(lifts: Lifts, per_bridge: int) -> Triples:
    """Each bridge's entries with the largest R[i, k] + R[j, k]; among equals, those with more lift."""
    cells = lifts.cells
    sizes = lifts.counts + cells.data / (2 * cells.data.max(initial=0) + 1.0)
    whole = both_ways(cells)
    # With a bridge's legs in falling order, only a pair that few others outrank on both legs can be kept.
    better, worse = np.triu_indices(per_bridge + 1, 1)
    possible = (better + 1) * worse - better * (better + 1) // 2 <= per_bridge
    better, worse = better[possible], worse[possible]
    chosen = [np.empty((2, 0), np.intp)]
    for legs in np.split(whole.data, whole.indptr[1:-1]):
        legs = legs[np.argsort(-sizes[legs], kind="stable")]
        inside = worse < len(legs)
        pairs = np.stack([legs[better[inside]], legs[worse[inside]]])
        chosen.append(pairs[:, np.argsort(-sizes[pairs].sum(axis=0), kind="stable")[:per_bridge]])
    used, legs = np.unique(np.hstack(chosen), return_inverse=True)
    kept = (cells.data[used], cells.indices[used], np.searchsorted(used, cells.indptr))
    return Triples(sp.csr_array(kept, shape=cells.shape), legs.reshape(2, -1))
