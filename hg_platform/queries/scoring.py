"""Rank the hypotheses that another system produced."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, cast

import numpy as np
import polars as pl

from hg_platform.dictionaries.codes import locate, to_codes
from hg_platform.publishing.naming import with_names
from hg_platform.publishing.ranking import Ranking
from hg_platform.publishing.snapshot import Snapshot
from hg_platform.rankers.interface import Scores
from hg_platform.storage.tables import COUNT, REAL, TEXTS, Column, Table, concept_columns
from hg_platform.watchlist import End, Hypothesis, Pair

if TYPE_CHECKING:
    from hg_platform.rankers.set_gnn.model import SetGnn

SCORED = Table(
    name="scored",
    row="a hypothesis from the file",
    key=("line",),
    columns=(
        Column("line", COUNT, "Its line in the file."),
        *concept_columns("concept_a", "The UI of A."),
        *concept_columns("concept_c", "The UI of C."),
        *concept_columns("bridges", "The bridges' UIs.", TEXTS),
        Column("rank", COUNT, "Its place among the file's hypotheses for the same pair."),
        Column("score", REAL, "Null if the model has not seen one of its concepts."),
    ),
)


def score_hypotheses(snapshot: Snapshot, hypotheses: Sequence[Hypothesis], rank_by: str) -> pl.DataFrame:
    """The set GNN scores each set whole. The other models give a set the score of its weakest bridge."""
    if rank_by == "set_gnn":
        sets = [to_codes([each.concept_a, *each.bridges, each.concept_c]) for each in hypotheses]
        scores = cast("SetGnn", snapshot.require_model(rank_by)).score_sets(sets)
    else:
        scores = _weakest_bridges(snapshot, hypotheses, rank_by)
    fields = [(each.line, each.concept_a, each.concept_c, list(each.bridges)) for each in hypotheses]
    schema = {name: SCORED.schema[name] for name in ("line", "concept_a", "concept_c", "bridges")}
    rows = pl.DataFrame(fields, schema, orient="row").with_columns(score=pl.Series(scores, nan_to_null=True))
    pair = ("concept_a", "concept_c")
    rows = rows.with_columns(rank=pl.col("score").rank("ordinal", descending=True).over(pair))
    rows = rows.sort(pl.min("line").over(pair), "rank", "line", nulls_last=True)
    return SCORED.conform(with_names(rows, snapshot.dictionary, *pair, "bridges"))


def _weakest_bridges(snapshot: Snapshot, hypotheses: Sequence[Hypothesis], rank_by: str) -> Scores:
    @cache
    def scored(a: str, c: str) -> tuple[np.ndarray, Scores]:
        ranking = Ranking.of(snapshot, Pair(a=End(concept=a), c=End(concept=c)), rank_by)
        return ranking.candidates.bridges, np.append(ranking.scores(rank_by), np.nan)

    def weakest(hypothesis: Hypothesis) -> float:
        bridges, scores = scored(hypothesis.concept_a, hypothesis.concept_c)
        return float(scores[locate(bridges, to_codes(hypothesis.bridges))].min())

    return np.array([weakest(hypothesis) for hypothesis in hypotheses])
