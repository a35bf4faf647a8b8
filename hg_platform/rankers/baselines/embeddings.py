"""Baselines that give each concept a vector, and score a bridge by its cosines with A and C."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hg_platform.cooccurrence.candidates import Candidates
from hg_platform.dictionaries.codes import Codes, locate
from hg_platform.rankers.interface import Ranker, Scores

Vectors = NDArray[np.floating]


class CosineRanker(Ranker):
    @abstractmethod
    def vectors(self, codes: Codes) -> Vectors:
        """A row for each concept: NaN for an unknown one."""

    def score(self, candidates: Candidates) -> Scores:
        ends = [self._end_vector(side.members) for side in (candidates.a, candidates.c)]
        return (_unit(self.vectors(candidates.bridges)) @ np.mean(ends, axis=0)).astype(np.float64)

    def _end_vector(self, members: Codes) -> Vectors:
        vectors = _unit(self.vectors(members))
        known = ~np.isnan(vectors[:, 0])
        return _unit(vectors[known].sum(axis=0)) if known.any() else vectors[0]


@dataclass(frozen=True)
class EmbeddingTable(CosineRanker):
    vocabulary: Codes
    table: Vectors

    def vectors(self, codes: Codes) -> Vectors:
        places = locate(self.vocabulary, codes)
        rows = np.full((len(codes), self.table.shape[1]), np.nan, np.float32)
        rows[places >= 0] = self.table[places[places >= 0]]
        return rows


def _unit(vectors: Vectors) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
