"""Closed discovery: the bridges between two concepts."""

import polars as pl

from hg_platform.publishing.findings import Findings, described
from hg_platform.publishing.naming import pair_identity
from hg_platform.publishing.ranking import Ranking
from hg_platform.publishing.snapshot import Snapshot
from hg_platform.publishing.tables import BRIDGE_COLUMNS
from hg_platform.settings.releases import ReleaseSettings
from hg_platform.storage.tables import Table
from hg_platform.watchlist import Pair

BRIDGES = Table("bridges", "a candidate bridge", ("bridge",), BRIDGE_COLUMNS)


def find_bridges(
    snapshot: Snapshot, pair: Pair, settings: ReleaseSettings, top: int, *, neural: bool
) -> pl.DataFrame:
    ranking = Ranking.of(snapshot, pair, settings.rank_by)
    rows = described(
        Findings(ranking, ranking.order[:top], settings).bridges(neural=neural), snapshot.dictionary
    )
    identity = pair_identity(pair.pair_id, pair, snapshot.dictionary)
    return BRIDGES.conform(rows.with_columns(pl.lit(value).alias(name) for name, value in identity.items()))
