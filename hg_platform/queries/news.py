"""The net news since a date or a release."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl

from hg_platform.errors import InputError
from hg_platform.publishing.changes import net_changes
from hg_platform.publishing.manifest import Manifest, Shelf
from hg_platform.publishing.release import Release
from hg_platform.publishing.report.rows import Row, rows_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class NetNews:
    before: Row
    """A row of `releases`, which outlasts the release itself."""
    after: Manifest
    changes: pl.DataFrame


def news_since(shelf: Shelf, since: str | datetime | None) -> NetNews:
    """Compare the latest release with the one that stood at that moment, or else the next that can be."""
    after = Release(shelf.store, shelf.require())
    index = after.table("releases")
    wanted = rows_of(index[_place_in(index, since) if since else -2 :])
    previous = after.manifest.previous
    before = next(row for row in wanted if row.release == previous or shelf.find(row.release))
    if before != wanted[0]:
        log.warning(
            "Release %s is no longer kept, so the news starts at %s.", wanted[0].release, before.release
        )
    if before.release == previous:
        return NetNews(before, after.manifest, after.table("changes"))
    changes = net_changes(Release(shelf.store, shelf.require(before.release)), after)
    return NetNews(before, after.manifest, changes)


def _place_in(index: pl.DataFrame, since: str | datetime) -> int:
    if isinstance(since, str) and (place := index["release"].index_of(since)) is not None:
        return place
    try:
        moment = datetime.fromisoformat(since) if isinstance(since, str) else since
    except ValueError:
        raise InputError(f"'{since}' is neither a date such as 2027-01-31 nor the id of a release.") from None
    stood = (index["created_at"] <= moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)).sum()
    return max(int(stood) - 1, 0)
