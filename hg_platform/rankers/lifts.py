"""How much more often than chance concepts meet, as a matrix to factorise."""

import numpy as np
import scipy.sparse as sp

from hg_platform.cooccurrence.tensor import count_pairs


def log_lifts(articles: sp.csr_array, budget: int) -> sp.csr_array:
    """log(1 + P / q) for each two concepts that meet. It is symmetric, so this is its upper triangle.

    P is the first's share of the second's co-occurrences, and q its share of all co-occurrences.
    """
    concepts = articles.shape[1]
    first, second, counts = count_pairs(articles)
    first, second = first.astype(np.int32), second.astype(np.int32)
    totals = np.bincount(first, counts, concepts) + np.bincount(second, counts, concepts)
    if len(counts) > budget:
        # A cell is worth the share that it makes up of its rarer concept, so no concept is left without.
        worth = counts / np.minimum(totals[first], totals[second])
        kept = np.sort(np.argpartition(-worth, budget)[:budget])
        first, second, counts = first[kept], second[kept], counts[kept]
    lifts = np.log1p(counts * totals.sum() / (totals[first] * totals[second])).astype(np.float32)
    return sp.csr_array((lifts, (first, second)), shape=(concepts, concepts))
