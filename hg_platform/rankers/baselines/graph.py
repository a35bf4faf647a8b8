"""Baselines that need a concept's whole row of the co-occurrence matrix."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hg_platform.cooccurrence.articles import Articles, Counts
from hg_platform.cooccurrence.candidates import Candidates
from hg_platform.cooccurrence.tensor import count_pairs
from hg_platform.dictionaries.codes import Codes, locate
from hg_platform.rankers.baselines.sampling import baseline_articles
from hg_platform.rankers.interface import Ranker, Scores, TrainingData


@dataclass(frozen=True)
class PreferentialAttachment(Ranker):
    """The papers' forms, a product and a sum of degrees, both order a pair's bridges by their own degree."""

    vocabulary: Codes
    degrees: Counts

    @classmethod
    def train(cls, data: TrainingData) -> Self:
        articles = baseline_articles(data)
        first, second, _ = count_pairs(articles.roles)
        ends = np.concatenate([first, second]).astype(np.intp)
        return cls(articles.vocabulary, np.bincount(ends, minlength=len(articles.vocabulary)))

    def score(self, candidates: Candidates) -> Scores:
        return np.append(self.degrees, 0.0)[locate(self.vocabulary, candidates.bridges)]


@dataclass(frozen=True)
class PastShares(Ranker):
    """The truth of InterHG's protocol, computed on the past."""

    vocabulary: Codes
    companions: Scores
    """The mean number of other concepts in each concept's articles."""

    @classmethod
    def train(cls, data: TrainingData) -> Self:
        articles = baseline_articles(data)
        sums = row_sums(articles)
        return cls(articles.vocabulary[sums > 0], sums[sums > 0] / articles.counts[sums > 0])

    def score(self, candidates: Candidates) -> Scores:
        companions = np.append(self.companions, np.nan)[locate(self.vocabulary, candidates.bridges)]
        return (candidates.ab + candidates.bc) / (candidates.totals * companions)


def row_sums(articles: Articles) -> Scores:
    """Each concept's co-occurrences with all others."""
    return articles.matrix.T @ (np.diff(articles.roles.indptr) - 1.0)
