"""The default ranker."""

from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hg_platform.cooccurrence.candidates import Candidates
from hg_platform.dictionaries.codes import Codes
from hg_platform.rankers.interface import Judgement, Model, Scores, TrainingData


class DefaultRanker(Model):
    @classmethod
    def train(cls, data: TrainingData) -> Self:
        return cls()

    def score(self, candidates: Candidates) -> Scores:
        share = (candidates.ab / max(candidates.a.size, 1) + candidates.bc / max(candidates.c.size, 1)) / 2
        rarity = np.log((candidates.corpus.size + 1) / candidates.totals)
        return self.predict(pl.DataFrame({"share": share, "rarity": rarity}))

    def save(self, folder: Path) -> None:
        (folder / "model.json").write_text("{}")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls()

    def knows(self, codes: Codes) -> NDArray[np.bool_]:
        return np.ones(len(codes), bool)

    def is_finite(self) -> bool:
        return True

    def judge(self, data: TrainingData) -> Judgement:
        return Judgement("ndcg_at_10", np.empty(0), np.empty(0))

    def predict(self, rows: pl.DataFrame) -> Scores:
        return (rows["share"] * rows["rarity"]).to_numpy()

    def example_rows(self) -> pl.DataFrame:
        return pl.DataFrame({"share": [0.1], "rarity": [3.0]})
