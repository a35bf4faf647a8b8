"""The net news since a date or a release."""

from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl

from hg_platform.errors import InputError
from hg_platform.publishing.changes import net_changes
from hg_platform.publishing.manifest import Manifest, Shelf
from hg_platform.publishing.release import Release


@dataclass(frozen=True)
class NetNews:
    before: Manifest
    after: Manifest
    changes: pl.DataFrame


def news_since(shelf: Shelf, since: str | datetime | None) -> NetNews:
    """Compare the latest release with the one that stood at that moment, or else the oldest one kept."""
    after = Release(shelf.store, shelf.require())
    before = (
        _release_at(shelf, after, since)
        if since
        else shelf.find(after.manifest.previous or "") or after.manifest
    )
    if before.release == after.manifest.previous:
        return NetNews(before, after.manifest, after.table("changes"))
    return NetNews(before, after.manifest, net_changes(Release(shelf.store, before), after))


def _release_at(shelf: Shelf, latest: Release, since: str | datetime) -> Manifest:
    index = latest.table("releases")
    if isinstance(since, str) and since in index["release"]:
        return shelf.require(since)
    try:
        moment = datetime.fromisoformat(since) if isinstance(since, str) else since
    except ValueError:
        raise InputError(f"'{since}' is neither a date such as 2027-01-31 nor the id of a release.") from None
    stood = (index["created_at"] <= moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)).sum()
    kept = (shelf.find(release) for release in index["release"][max(int(stood) - 1, 0) :])
    return next(filter(None, kept))
