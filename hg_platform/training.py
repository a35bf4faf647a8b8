"""Keep a model current: follow the registry, and train when it is stale."""

import logging
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from hg_platform.errors import ServiceError
from hg_platform.home import Home
from hg_platform.publishing.inputs import current_watchlist
from hg_platform.publishing.snapshot import Snapshot
from hg_platform.rankers.interface import TrainingData
from hg_platform.registry.champions import why_stale
from hg_platform.storage.manifest import line_name

if TYPE_CHECKING:
    from hg_platform.registry.training import Outcome

log = logging.getLogger(__name__)


def train_if_stale(
    home: Home,
    name: str,
    as_of: int | None,
    oldest: timedelta | None,
    tags: Mapping[str, str],
    *,
    force: bool = False,
) -> "Outcome | None":
    state, line = home.store.state(), line_name(as_of)
    snapshot = Snapshot.of_state(home.store, state, as_of)
    pairs = current_watchlist(home, snapshot).pairs
    data = TrainingData(snapshot.corpus, snapshot.dictionary, pairs, home.settings.models)
    reason = "it was asked for" if force else why_stale(state, line, name, data, oldest, datetime.now(UTC))
    if reason is None:
        return None
    from hg_platform.registry.training import train_and_register

    log.info("Training %s: %s", name, reason)
    tags = {**tags, "synthetic": str(home.synthetic).lower()}
    return train_and_register(home.store, home.registry, line, name, data, state.literature.snapshot, tags)


def adopt_promotions(home: Home, as_of: int | None) -> None:
    """Take up what an operator promoted in MLflow. If MLflow is down, a release can still go on."""
    from hg_platform.registry.promotion import follow_aliases

    try:
        follow_aliases(home.store, home.registry, line_name(as_of))
    except ServiceError as error:
        log.warning("Going on with the champions in the store. %s", error)
