"""Rows of features on the scales that the correction learns from."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from hg_platform.cooccurrence.significance import Reals
from hg_platform.rankers.default.contexts import WEIGHTINGS
from hg_platform.rankers.default.features import LEGS, TREES, Rows
from hg_platform.rankers.default.formula import exclusivity, plain_share, predicted_share, rarity

Inputs = NDArray[np.float32]

SMALL_SHARE = 0.005


def inputs(rows: Rows) -> Inputs:
    """Shaped (2, rows, inputs): each row as seen from A and from C, so that the order of the ends is moot."""
    share, rare = predicted_share(rows), rarity(rows)
    common = [share, np.log(share), rare, np.log(rare), np.log(exclusivity(rows))]
    common += [rows[name] for name in TREES]
    ab, bc = (_leg(rows, leg) for leg in LEGS)
    return np.array([common + ab + bc, common + bc + ab], np.float32).transpose(0, 2, 1)


def _leg(rows: Rows, leg: str) -> list[Reals]:
    def column(name: str) -> Reals:
        return rows[f"{name}_{leg}"]

    together, size, plain = column("articles"), column("end_size"), plain_share(rows, leg)
    expected = (size * rows["articles"] + 1) / rows["corpus_size"]
    significance = xlogy(together, together / expected) - together + expected
    return [
        np.log1p(together),
        np.log1p(size),
        np.log(plain + SMALL_SHARE),
        np.log((together + 0.5) / (expected + 0.5)),
        np.log1p(significance) * np.sign(together - expected),
        *(np.log((column(name) + SMALL_SHARE) / (plain + SMALL_SHARE)) for name in WEIGHTINGS),
        column("kinship"),
        *(column(f"end_{name}") for name in TREES),
    ]
