import numpy as np
import pytest
import scipy.sparse as sp
from scipy.stats import false_discovery_control, hypergeom

from hg_platform.cooccurrence.pair_counts import count_pairs
from hg_platform.cooccurrence.significance import log_p_values, q_values


@pytest.mark.parametrize(("columns", "density"), [(1, 0.5), (40, 0.3), (65_536, 2e-4), (200_000, 1e-4)])
def test_pairs_equal_the_sparse_product(columns, density):
    matrix = (
        sp.random_array((300, columns), density=density, format="csr", rng=0).astype(bool).astype(np.int32)
    )
    matrix.sort_indices()
    expected = sp.triu(matrix.T @ matrix, 1)

    found = [tuple(map(int, cell)) for cell in zip(*count_pairs(matrix), strict=True)]

    assert found == sorted(zip(expected.row, expected.col, expected.data, strict=True))


def test_the_exact_test_equals_scipys():
    chance = np.random.default_rng(0)
    total = chance.integers(1, 400, 500)
    first, second = chance.integers(0, total + 1), chance.integers(0, total + 1)
    together = chance.integers(np.maximum(0, first + second - total), np.minimum(first, second) + 1)

    expected = hypergeom.logsf(together - 1, total, first, second)
    assert log_p_values(together, first, second, total) == pytest.approx(expected, abs=1e-9)


def test_the_exact_test_stays_finite_where_the_p_value_underflows():
    log_p = log_p_values(np.array([5000, 4000]), 10_000, 20_000, 40_000_000)
    assert log_p == pytest.approx(hypergeom.logsf([4999, 3999], 40_000_000, 10_000, 20_000))
    assert log_p.max() < -20_000


def test_q_values_are_benjamini_and_hochbergs():
    p = np.random.default_rng(0).random(200) ** 4
    assert q_values(np.log(p)) == pytest.approx(false_discovery_control(p))
