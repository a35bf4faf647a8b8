import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import ndcg_score

from hg_platform.evaluation.measures import best_first, bootstrap_interval, ndcg, spearman
from hg_platform.evaluation.protocol import results, summarise


@pytest.mark.parametrize("seed", range(5))
def test_measures_agree_with_scipy_and_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, tied, distinct = random.integers(5, size=40), random.integers(9, size=40), random.random(40)
    assert spearman(truth, tied) == pytest.approx(spearmanr(truth, tied).statistic)
    assert ndcg(truth, distinct, 10) == pytest.approx(ndcg_score([truth], [distinct], k=10))


def test_the_unscored_come_last_and_ties_do_not_follow_their_places():
    order = best_first(np.array([np.nan, *[1.0] * 20, 2.0]))
    assert (order[0], order[-1]) == (21, 0)
    assert abs(spearman(order[1:-1], np.arange(20))) < 0.6
    assert spearman(np.array([0, 1, 2]), np.array([np.nan, -5, 3])) == pytest.approx(1)


def test_a_flat_truth_says_nothing_and_flat_scores_earn_nothing():
    assert np.isnan(spearman(np.ones(3), np.arange(3.0)))
    assert np.isnan(ndcg(np.zeros(3), np.arange(3.0), 2))
    assert spearman(np.arange(3.0), np.full(3, np.nan)) == 0


def test_the_interval_matches_the_normal_one_on_many_cases():
    values = np.random.default_rng(1).normal(size=400)
    margin = 1.96 * values.std() / 20
    assert bootstrap_interval(values) == pytest.approx(
        (values.mean() - margin, values.mean() + margin), abs=0.01
    )


def test_the_summary_counts_a_case_once_however_many_seeds_share_it():
    first = results(
        [("r", "x", "m", 0.0), ("r", "y", "m", 0.4), ("r", "z", "m", np.nan), ("s", "x", "m", 1.0)]
    )
    second = results([("r", "x", "m", 0.2), ("r", "y", "m", 0.6)])
    ours, single = summarise([first, second]).rows()
    assert ours == pytest.approx(("r", "m", 0.3, 0.1, 0.5, 0.02**0.5, 2))
    assert single == ("s", "m", 1.0, None, None, None, 1)
