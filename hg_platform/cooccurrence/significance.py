"""Whether two concepts meet more often than chance: a one-sided exact test, in log space."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

Reals = NDArray[np.float64]
Numbers = NDArray[np.integer] | int


def log_p_values(together: Numbers, first: Numbers, second: Numbers, total: Numbers) -> Reals:
    """ln P(X >= together), for the overlap X of `first` and `second` articles drawn from `total`."""
    k, a, b, n = (x.astype(np.float64) for x in np.broadcast_arrays(together, first, second, total))
    # Terms shrink away from the mean, so sum the tail that points away from it. The lower tail of X is the
    # upper tail of the overlap with the complement of `second`.
    below = k * n <= a * b
    tail = _log_upper_tail(np.where(below, a - k + 1, k), a, np.where(below, n - b, b), n)
    tail[below] = np.log1p(-np.exp(tail[below]))
    return tail.clip(max=0)


def q_values(log_p: Reals) -> Reals:
    """Benjamini and Hochberg's false discovery rates."""
    order = np.argsort(log_p)
    scaled = log_p[order] + np.log(len(log_p) / np.arange(1, len(log_p) + 1))
    q = np.empty(len(log_p))
    q[order] = np.exp(np.minimum.accumulate(scaled[::-1])[::-1].clip(max=0))
    return q


def _log_upper_tail(k: Reals, a: Reals, b: Reals, n: Reals) -> Reals:
    tail = np.full(len(k), -np.inf)
    possible = k <= np.minimum(a, b)
    k, a, b, n = k[possible], a[possible], b[possible], n[possible]
    first_term = _log_choose(a, k) + _log_choose(n - a, b - k) - _log_choose(n, b)
    sums, open_sums, term = np.ones(len(k)), np.arange(len(k)), np.ones(len(k))
    while len(open_sums):
        term = term * (a - k) * (b - k) / ((k + 1) * (n - a - b + k + 1))
        sums[open_sums] += term
        go_on = term > 1e-15
        open_sums = open_sums[go_on]
        term, k, a, b, n = (x[go_on] for x in (term, k + 1, a, b, n))
    tail[possible] = first_term + np.log(sums)
    return tail


def _log_choose(n: Reals, k: Reals) -> Reals:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
