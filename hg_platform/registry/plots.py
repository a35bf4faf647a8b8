"""The pictures that go with a training run."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from hg_platform.rankers.interface import Scores

SIZE = (6, 4)


def plot_curves(history: Mapping[str, Sequence[float]], path: Path) -> None:
    figure = Figure((SIZE[0], 1 + 2 * len(history)), layout="constrained")
    for place, (name, values) in enumerate(history.items(), 1):
        figure.add_subplot(len(history), 1, place, xlabel="step", ylabel=name).plot(values)
    figure.savefig(path)


def plot_cases(measure: str, results: Mapping[str, Scores], path: Path) -> None:
    """Each contender's results from worst to best, so that the higher curve is the better one."""
    figure = Figure(SIZE, layout="constrained")
    axes = figure.add_subplot(xlabel="share of withheld cases", ylabel=measure)
    for contender, values in results.items():
        known = np.sort(values[np.isfinite(values)])
        axes.plot(np.linspace(0, 1, len(known)), known, label=contender)
    axes.legend()
    figure.savefig(path)
