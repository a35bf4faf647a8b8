"""Remove what nothing needs any more."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from hg_platform.maintenance.verification import needed_by
from hg_platform.medline.parsing import receipts
from hg_platform.publishing.manifest import shelves
from hg_platform.storage.manifest import State, refs_in
from hg_platform.storage.objects import ObjectInfo
from hg_platform.storage.store import STATE_POINTER, Pointer, Store, parse_record

GRACE = timedelta(days=1)
_UNFINISHED_LOAD = timedelta(days=30)
# Receipts go before the objects that they list. Nothing outside these folders is ever removed.
_FOLDERS = (
    "receipts",
    "manifests",
    "parsed",
    "dictionaries",
    "citations",
    "index",
    "superseded",
    "cells",
    "totals",
    "names",
    "models",
)


def clean(
    store: Store, keep_releases: int | None = None, grace: timedelta = GRACE, *, dry_run: bool = False
) -> list[ObjectInfo]:
    """Remove and return the unneeded objects. Whatever a job begun within `grace` may use is spared."""
    now = datetime.now(UTC)
    folders = [f"{name}/" for name in _FOLDERS] + [f"{shelf.prefix}releases/" for shelf in shelves(store)]
    needed = set(_needed(store, keep_releases, now - grace))
    # Listing comes last, so that an old object which a writer has just put again counts as new.
    listed = (info for folder in folders for info in store.objects.list(folder))
    unneeded = [info for info in listed if info.key not in needed and info.modified < now - grace]
    if not dry_run:
        for info in unneeded:
            store.objects.delete(info.key)
        in_use = {ref.key for ref in refs_in(store.state())}
        for copy in store.cache.list(""):
            if copy.key not in in_use and copy.modified < now - grace:
                store.cache.delete(copy.key)
    return unneeded


def _needed(store: Store, keep_releases: int | None, cutoff: datetime) -> Iterator[str]:
    pointer, _ = store.read_pointer(Pointer, STATE_POINTER)
    state = store.read_record(State, pointer.manifest) if pointer else State()
    yield from (ref.key for ref in refs_in([pointer, state]))

    manifests = [info for info in store.objects.list("manifests/") if info.key.endswith(".json")]
    for info in _current_since(sorted(manifests, key=lambda info: info.modified, reverse=True), cutoff):
        yield info.key
        yield from (ref.key for ref in refs_in(parse_record(State, store.objects.get(info.key), info.key)))

    for shelf in shelves(store):
        history = shelf.history()
        for place, release in enumerate(history):
            if keep_releases is None or place < keep_releases or history[place - 1].created_at > cutoff:
                yield f"{shelf.folder(release.release)}manifest.json"
                yield from (ref.key for ref in needed_by(release, state))

    written = {info.key: info.modified for info in store.objects.list("receipts/")}
    for key, file in receipts(store):
        spared_since = (
            cutoff if file.name in state.files else min(cutoff, datetime.now(UTC) - _UNFINISHED_LOAD)
        )
        if key not in written or written[key] >= spared_since:
            yield key
            yield from (ref.key for ref in refs_in(file))


def _current_since(newest_first: list[ObjectInfo], cutoff: datetime) -> Iterator[ObjectInfo]:
    """The manifests that were the current one at some time after the cutoff."""
    for info in newest_first:
        yield info
        if info.modified < cutoff:
            return
