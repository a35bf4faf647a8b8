"""Whether a challenger replaces the champion, judged on the cases that neither trained on."""

from dataclasses import dataclass

import numpy as np

from hg_platform.evaluation.measures import bootstrap_interval
from hg_platform.rankers.interface import Judgement, Scores

FEWEST_FOR_A_MEAN = 10
FEWEST_FOR_AN_INTERVAL = 30


@dataclass(frozen=True)
class Verdict:
    promoted: bool
    reason: str


DIVERGED = Verdict(False, "Refused: training diverged.")


def decide(challenger: Judgement, champion: Judgement | None) -> Verdict:
    """The champion is None where there is none that can score the monitored pairs."""
    if champion is not None and (champion.measure, len(champion.results)) == (
        challenger.measure,
        len(challenger.results),
    ):
        gains = _gains(challenger.results, champion.results, challenger.shuffled)
        if len(gains) >= FEWEST_FOR_AN_INTERVAL:
            passed = bootstrap_interval(gains)[1] >= 0
            outcome = "no worse than the champion" if passed else "worse than the champion"
            return _verdict(passed, outcome, challenger.measure, gains)
    known = np.isfinite(challenger.results)
    gains = _gains(challenger.results[known], challenger.shuffled[known], challenger.shuffled[known])
    if champion is None and len(gains) < FEWEST_FOR_A_MEAN:
        return Verdict(True, f"Promoted untested: no usable champion, and only {len(gains)} withheld cases.")
    if not len(gains):
        return Verdict(False, "Refused: no withheld case shows that it can replace the champion.")
    passed = (bootstrap_interval(gains)[0] if len(gains) >= FEWEST_FOR_AN_INTERVAL else gains.mean()) > 0
    outcome = "better than a shuffled ranking" if passed else "no better than a shuffled ranking"
    return _verdict(bool(passed), outcome, challenger.measure, gains)


def _gains(ours: Scores, theirs: Scores, shuffled: Scores) -> Scores:
    """Differences by case. A model that cannot score a case gets what a shuffled ranking does."""
    ours_filled, theirs_filled = (np.where(np.isfinite(side), side, shuffled) for side in (ours, theirs))
    gains = (ours_filled - theirs_filled)[np.isfinite(ours) | np.isfinite(theirs)]
    return gains[np.isfinite(gains)]


def _verdict(passed: bool, outcome: str, measure: str, gains: Scores) -> Verdict:
    figures = f"{measure} {gains.mean():+.3f} on {len(gains)} cases"
    if len(gains) >= FEWEST_FOR_AN_INTERVAL:
        figures += ", 95% interval {:+.3f} to {:+.3f}".format(*bootstrap_interval(gains))
    return Verdict(passed, f"{'Promoted' if passed else 'Refused'}: {outcome} ({figures}).")
