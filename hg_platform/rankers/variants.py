"""Other forms of the papers' models, to compare with whichever form the settings register."""

from dataclasses import replace
from typing import Self

from hg_platform.rankers.interface import TrainingData
from hg_platform.rankers.interhg.model import InterHg
from hg_platform.rankers.set_gnn.model import SetGnn


class PaperSetGnn(SetGnn):
    @classmethod
    def train(cls, data: TrainingData) -> Self:
        return super().train(_changed(data, "set_gnn", recipe="paper"))


class PaperInterHg(InterHg):
    @classmethod
    def train(cls, data: TrainingData) -> Self:
        return super().train(_changed(data, "interhg", recipe="paper"))


class InterHgPmf(InterHg):
    @classmethod
    def train(cls, data: TrainingData) -> Self:
        return super().train(_changed(data, "interhg", recipe="shares", variant="pmf"))


class InterHgTensor(InterHg):
    @classmethod
    def train(cls, data: TrainingData) -> Self:
        return super().train(_changed(data, "interhg", recipe="shares", variant="tensor"))


def _changed(data: TrainingData, model: str, **changes: str) -> TrainingData:
    section = getattr(data.settings, model).model_copy(update=changes)
    return replace(data, settings=data.settings.model_copy(update={model: section}))
