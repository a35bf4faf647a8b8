"""Rank the hypotheses that another system produced."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

import numpy as np
import polars as pl

from hg_platform.dictionaries.codes import locate, to_codes
from hg_platform.publishing.findings import KIND_NAMES
from hg_platform.publishing.naming import with_names
from hg_platform.publishing.ranking import Ranking
from hg_platform.publishing.snapshot import Snapshot
from hg_platform.storage.tables import COUNT, REAL, TEXT, TEXTS, Column, Table, concept_columns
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
        Column("rank", COUNT, "Its place among the pair's hypotheses: by `kind`, then `score`."),
        Column("kind", TEXT, "The last of its bridges' kinds; null if one meets neither A nor C."),
        Column("score", REAL, "Null if the model has not seen one of its concepts."),
    ),
)


def score_hypotheses(snapshot: Snapshot, hypotheses: Sequence[Hypothesis], rank_by: str) -> pl.DataFrame:
    """The order is a release's: by kind, then by score. The default ranker orders what the model cannot."""
    fields = [(each.line, each.concept_a, each.concept_c, list(each.bridges)) for each in hypotheses]
    schema = {name: SCORED.schema[name] for name in ("line", "concept_a", "concept_c", "bridges")}
    rows = pl.DataFrame(fields, schema, orient="row").hstack(_merits(snapshot, hypotheses, rank_by))
    pair = ("concept_a", "concept_c")
    order = (pl.min("line").over(pair), "kind", -pl.col("score"), -pl.col("default"), "line")
    is_ranked = pl.coalesce("kind", "score").is_not_null()
    rows = rows.sort(order, nulls_last=True).with_columns(
        rank=pl.when(is_ranked).then(pl.col("line").cum_count().over(pair)),
        kind=pl.lit(KIND_NAMES).gather(pl.col("kind").cast(pl.Int64)),
    )
    return SCORED.conform(with_names(rows, snapshot.dictionary, *pair, "bridges"))


def _merits(snapshot: Snapshot, hypotheses: Sequence[Hypothesis], rank_by: str) -> pl.DataFrame:
    """The set GNN scores each set whole. In all else, a set is as good as its weakest bridge."""
    kinds, scores, defaults = np.full((3, len(hypotheses)), np.nan)
    model = None if rank_by == "default" else snapshot.require_model(rank_by)
    if rank_by == "set_gnn":
        sets = [to_codes([each.concept_a, *each.bridges, each.concept_c]) for each in hypotheses]
        scores = cast("SetGnn", model).score_sets(sets)
    by_pair = defaultdict(list)
    for number, each in enumerate(hypotheses):
        by_pair[each.concept_a, each.concept_c].append(number)
    for (a, c), numbers in by_pair.items():
        ranking = Ranking.of(snapshot, Pair(a=End(concept=a), c=End(concept=c)), rank_by)
        for number in numbers:
            places = locate(ranking.candidates.bridges, to_codes(hypotheses[number].bridges))
            if (places < 0).any():
                continue
            kinds[number] = ranking.candidates.kinds[places].max()
            if rank_by != "set_gnn":
                scores[number] = ranking.scores(rank_by)[places].min()
            if np.isnan(scores[number]):
                defaults[number] = ranking.scores("default")[places].min()
    return pl.DataFrame({"kind": kinds, "score": scores, "default": defaults}, nan_to_null=True)
