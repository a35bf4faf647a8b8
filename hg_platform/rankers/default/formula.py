"""The fixed formula: a term's expected share of the articles that would join A and C, times its rarity."""

import numpy as np

from hg_platform.cooccurrence.significance import Reals
from hg_platform.rankers.default.features import LEGS, Rows

MIXTURE = {"nearest": 0.15, "near": 0.25, "around": 0.1}
"""The weight of each neighbourhood of the other end. The rest goes to the whole literature."""
RARITY_POWER = 0.6
EXCLUSIVITY_POWER = 0.1
BALANCE_POWER = 0.5
WORTH_IN_ARTICLES = 30
"""The prediction counts for as much as this many articles that really join A and C."""
NON_BIOLOGICAL_FACTOR = 0.25
"""Techniques, equipment, disciplines and the like say how a link was studied, and seldom what it is."""


def formula(rows: Rows, correction: Reals | float = 0) -> Reals:
    """A positive score for each row of features. The correction multiplies the predicted share by its exp."""
    predicted = (
        predicted_share(rows) * exclusivity(rows) ** EXCLUSIVITY_POWER * _balance(rows) * np.exp(correction)
    )
    # A term's first use in a shared article may be all that made it a candidate.
    repeated_uses = (rows["articles_abc"] - 1).clip(min=0)
    share = (WORTH_IN_ARTICLES * predicted + repeated_uses) / (WORTH_IN_ARTICLES + rows["articles_ac"])
    relevance = np.where(rows["biological"], 1, NON_BIOLOGICAL_FACTOR)
    return share * rarity(rows) ** RARITY_POWER * relevance


def predicted_share(rows: Rows) -> Reals:
    total = np.zeros_like(rows["articles"])
    for leg in LEGS:
        total += (1 - sum(MIXTURE.values())) * plain_share(rows, leg)
        for name, weight in MIXTURE.items():
            total += weight * rows[f"{name}_{leg}"]
    return total / len(LEGS)


def plain_share(rows: Rows, leg: str) -> Reals:
    return rows[f"articles_{leg}"] / rows[f"end_size_{leg}"].clip(min=1)


def rarity(rows: Rows) -> Reals:
    return np.log((rows["corpus_size"] + 1) / rows["articles"])


def exclusivity(rows: Rows) -> Reals:
    """How much of a term's own literature is about A or C."""
    return (rows["articles_ab"] + rows["articles_bc"]) / rows["articles"]


def _balance(rows: Rows) -> Reals:
    """Lowers one-sided terms where no background can mark them as weak, unless one end holds the other."""
    ab, bc = ((rows[f"articles_{leg}"] + 0.5) / (rows[f"end_size_{leg}"] + 1) for leg in LEGS)
    overlap = rows["articles_ac"] / np.minimum(rows["end_size_ab"], rows["end_size_bc"]).clip(min=1)
    power = BALANCE_POWER * (1 - overlap) * (1 - rows["has_background"])
    return (2 * np.sqrt(ab * bc) / (ab + bc)) ** power
