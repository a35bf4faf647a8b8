"""InterHG as a registered model. Only training imports torch."""

from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy.special import softmax

from hg_platform.cooccurrence.candidates import Candidates
from hg_platform.dictionaries.codes import Codes, locate, to_uis
from hg_platform.rankers.embedding_model import ROW_COLUMNS, EmbeddingModel, code_or_unknown
from hg_platform.rankers.interface import Judgement, Scores, TrainingData
from hg_platform.rankers.interhg.definitions import definitions
from hg_platform.rankers.lifts import log_lifts
from hg_platform.rankers.training_articles import narrowed, training_articles
from hg_platform.rankers.withheld_triples import judge_triples
from hg_platform.settings.neural import InterHgSettings

EXPLAINING_TYPES = 6


class InterHg(EmbeddingModel[InterHgSettings]):
    settings_class = InterHgSettings

    @classmethod
    def train(cls, data: TrainingData) -> Self:
        from hg_platform.rankers.interhg.training import fit

        settings = data.settings.interhg
        half = -(-settings.articles // 2)
        articles = training_articles(data, monitored=half, background=half)
        articles = narrowed(
            articles, data.monitored, concepts=settings.concepts, min_count=settings.min_count
        )
        rows = definitions(data.dictionary, articles.vocabulary, articles.counts, settings.type_members)
        by_type = rows.group_by("semantic_type", maintain_order=True).agg("place")
        padded = np.full((len(by_type), max(by_type["place"].list.len(), default=0)), -1)
        for row, places in zip(padded, by_type["place"], strict=True):
            row[: len(places)] = places
        cells = log_lifts(articles.roles, settings.cells)
        concepts, types, losses = fit(cells, padded, settings, data.settings.seed)
        arrays = {
            "concepts": concepts,
            "types": types,
            "type_names": np.array(by_type["semantic_type"].str.slice(1).cast(pl.Int32)),
            "definitions": padded,
            "articles": articles.counts,
        }
        model = cls(settings, articles.vocabulary, arrays)
        model.history = {"loss": losses}
        return model

    def score(self, candidates: Candidates) -> Scores:
        scores = np.full(len(candidates), np.nan)
        if (ends := self.end_vectors(candidates, self._directions)) is not None:
            places = locate(self.vocabulary, candidates.bridges)
            every = bridge_scores(*(_unit(ends) @ self._directions.T)) * self._support
            scores[places >= 0] = every[places[places >= 0]]
        return scores

    def explain(self, codes: Codes) -> pl.DataFrame:
        """The six heaviest semantic types of each concept that is known, heaviest first."""
        known = codes[self.knows(codes)]
        logits = self.arrays["concepts"][locate(self.vocabulary, known)] @ self.arrays["types"].T
        weights = softmax(logits.astype(float) / self.settings.temperature, axis=1) if logits.size else logits
        best = np.argsort(-weights, axis=1, kind="stable")[:, :EXPLAINING_TYPES]
        names = pl.Series([f"T{number:03}" for number in self.arrays["type_names"]], dtype=pl.String)
        return pl.DataFrame(
            {
                "concept": to_uis(known.repeat(best.shape[1])),
                "semantic_type": names.gather(best.ravel()),
                "weight": np.take_along_axis(weights, best, axis=1).ravel().astype(float),
            }
        )

    def judge(self, data: TrainingData) -> Judgement:
        return judge_triples(self._score_triples, data, None)

    def predict(self, rows: pl.DataFrame) -> Scores:
        codes = rows.select(code_or_unknown(pl.col(name)).alias(name) for name in ROW_COLUMNS)
        return self._score_triples(codes.to_numpy())

    @cached_property
    def _directions(self) -> np.ndarray:
        return _unit(self.arrays["concepts"])

    @cached_property
    def _support(self) -> np.ndarray:
        """Cosines favour rare concepts; the tuned recipe makes up for that."""
        return self.arrays["articles"] ** (self.settings.support_power * (self.settings.recipe == "tuned"))

    def _score_triples(self, triples: Codes) -> Scores:
        places = locate(self.vocabulary, triples)
        known = (places >= 0).all(axis=1)
        a, b, c = self._directions[places[known].T]
        scores = np.full(len(triples), np.nan)
        scores[known] = bridge_scores(np.vecdot(a, b), np.vecdot(b, c)) * self._support[places[known, 1]]
        return scores


def bridge_scores(a: np.ndarray, c: np.ndarray) -> np.ndarray:
    """The harmonic mean of two cosines, or the smaller where it is not positive and the mean has no bound."""
    smaller = np.minimum(a, c)
    return np.divide(2 * a * c, a + c, out=smaller, where=smaller > 0)


def _unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.divide(vectors, lengths, out=np.zeros_like(vectors), where=lengths != 0)
