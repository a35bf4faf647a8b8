"""Measures of one ranking, and the interval of a mean over many."""

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating]

RESAMPLES = 2000
_TIE_SEED = 0


def best_first(scores: Reals) -> NDArray[np.intp]:
    """Places by falling score, with the unscored last.

    Ties fall in a fixed random order: the order of UIs follows a concept's age, which would be a signal.
    """
    draws = np.random.default_rng(_TIE_SEED).random(len(scores))
    return np.lexsort((draws, -scores))


def ndcg(gains: Reals, scores: Reals, depth: int) -> float:
    """The discounted gain of the first `depth` places, over the best possible; NaN if nothing has a gain."""
    discounts = 1 / np.log2(np.arange(min(depth, len(gains))) + 2)
    ideal = np.sort(gains)[::-1][:depth] @ discounts
    return float(gains[best_first(scores)[:depth]] @ discounts / ideal) if ideal > 0 else np.nan


def spearman(truth: Reals, scores: Reals) -> float:
    """Rank correlation, with the unscored last. NaN if the truth is flat; 0 if only the scores are."""
    truth_ranks, score_ranks = _ranks(truth), _ranks(np.where(np.isnan(scores), -np.inf, scores))
    if len(truth) < 2 or not np.ptp(truth_ranks):
        return np.nan
    return float(np.corrcoef(truth_ranks, score_ranks)[0, 1]) if np.ptp(score_ranks) else 0.0


def bootstrap_interval(values: Reals) -> tuple[float, float]:
    """The 95% percentile interval of the mean; NaN with fewer than two values."""
    if len(values) < 2:
        return np.nan, np.nan
    resamples = np.random.default_rng(0).choice(values, (RESAMPLES, len(values)))
    low, high = np.quantile(resamples.mean(axis=1), [0.025, 0.975])
    return float(low), float(high)


def _ranks(values: Reals) -> Reals:
    """From 1, with ties at their mean."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[groups]
