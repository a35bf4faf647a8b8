"""Write a release, check it, and only then point readers to it."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import hg_platform
from hg_platform.dictionaries.dictionary import Dictionary, load_dictionary
from hg_platform.errors import HgError, ServiceError
from hg_platform.home import Home
from hg_platform.publishing.checks import release_faults
from hg_platform.publishing.contents import build_tables
from hg_platform.publishing.inputs import current_inputs
from hg_platform.publishing.manifest import Inputs, Manifest, Shelf
from hg_platform.publishing.pointer import Latest
from hg_platform.publishing.report import render_redirect, render_report
from hg_platform.publishing.snapshot import Snapshot
from hg_platform.storage.faults import INGEST, PUBLICATION, clear_fault, current_faults, recording
from hg_platform.storage.frames import to_parquet
from hg_platform.storage.manifest import Ref, State
from hg_platform.storage.objects import ConflictError
from hg_platform.storage.store import DamagedObjectError, Store, attempts

REPORT_PAGE = "index.html"
Files = dict[str, bytes]

log = logging.getLogger(__name__)


class PublicationHeldError(HgError):
    """The last release stays until an operator acts."""


@dataclass(frozen=True)
class Publication:
    manifest: Manifest
    reasons: list[str]
    """What was new. Empty if nothing was, and the manifest is the last release's."""


def publish(home: Home, as_of: int | None = None, *, accept_drop: bool = False) -> Publication:
    """Publish a release if anything that it depends on has changed."""
    if as_of is not None:
        return _publish(home, Shelf(home.store, as_of), accept_drop)
    with recording(home.store, PUBLICATION, PublicationHeldError):
        publication = _publish(home, Shelf(home.store), accept_drop)
    clear_fault(home.store, PUBLICATION)
    return publication


def _publish(home: Home, shelf: Shelf, accept_drop: bool) -> Publication:
    with suppress(DamagedObjectError):  # A new release may be about to replace a damaged one.
        repair_copies(shelf)  # Even if this publication is held.
    for _ in attempts():
        # The pointer is read before the state, so a release never follows one with newer data.
        pointer, tag = shelf.pointer()
        previous = home.store.read_record(Manifest, pointer.manifest) if pointer else None
        if fault := current_faults(home.store).get(INGEST):
            raise PublicationHeldError(f"Nothing is published until an ingest succeeds. {fault}")
        state = home.store.state()
        snapshot = Snapshot.of_state(home.store, state, shelf.as_of)
        inputs = current_inputs(home, snapshot)
        reasons = inputs.differences(previous.inputs) if previous else ["first release"]
        if previous and previous.release in state.unsound_releases:
            reasons.append("repair")
        if previous and not reasons:
            manifest = previous
        else:
            manifest = _draft(state, snapshot, inputs, previous)
            if previous and not accept_drop:
                _hold_if_dropped(manifest, previous, home.settings.operation.largest_drop)
            manifest, latest = _write(shelf, manifest, previous)
            try:
                home.store.swap_pointer(shelf.pointer_key, latest, tag)
            except ConflictError:
                continue
            repair_copies(shelf)
        return Publication(manifest, reasons)
    raise ServiceError(f"Other writers kept publishing to {home.store.address}. Try again.")


def repair_copies(shelf: Shelf) -> None:
    """Make `latest/` hold the latest release's tables, even if another publisher overtakes this one."""
    objects, copied = shelf.store.objects, None
    while (manifest := shelf.latest()) and manifest.release != copied:
        for name, ref in manifest.tables.items():
            key = shelf.copy_key(name)
            if not shelf.store.is_intact(ref.but(key=key)):
                objects.put(key, shelf.store.read(ref))
        key, page = (
            f"{shelf.prefix}latest/{REPORT_PAGE}",
            f"../releases/{manifest.release}/report/{REPORT_PAGE}",
        )
        if objects.find(key) != (redirect := render_redirect(page)):
            objects.put(key, redirect)
        copied = manifest.release


def _draft(state: State, snapshot: Snapshot, inputs: Inputs, previous: Manifest | None) -> Manifest:
    now = datetime.now(UTC)
    return Manifest(
        code_version=hg_platform.__version__,
        release=f"{now:%Y%m%dT%H%M%SZ}-{now.microsecond:05x}",  # Ids sort by time, even within a second.
        created_at=now,
        previous=previous.release if previous else None,
        inputs=inputs,
        pair_ids=_pair_ids(inputs, previous, snapshot.dictionary),
        articles=snapshot.corpus.size,
        forgotten=tuple(sorted(state.forgotten)),
    )


def _pair_ids(inputs: Inputs, previous: Manifest | None, dictionary: Dictionary) -> tuple[str, ...]:
    """A pair keeps its id when MeSH replaces one of its concepts."""
    earlier = zip(previous.inputs.watchlist.pairs, previous.pair_ids, strict=True) if previous else ()
    ids = {pair.updated(dictionary).pair_id: pair_id for pair, pair_id in earlier}
    return tuple(ids.get(pair.pair_id, pair.pair_id) for pair in inputs.watchlist.pairs)


def _hold_if_dropped(manifest: Manifest, previous: Manifest, largest_drop: float) -> None:
    on_purpose = set(manifest.forgotten) - set(previous.forgotten)
    if manifest.articles < (1 - largest_drop) * previous.articles and not on_purpose:
        raise PublicationHeldError(
            f"The counted articles fell from {previous.articles:,} to {manifest.articles:,}, so release "
            f"{previous.release} stays. If that is right, run `hg-platform run --accept-drop`."
        )


def release_files(store: Store, manifest: Manifest, previous: Manifest | None) -> tuple[Files, Files]:
    """A release's tables and report, as bytes."""
    try:
        tables = build_tables(store, manifest, previous)
    except DamagedObjectError:
        if previous is None or previous.release not in store.state().unsound_releases:
            raise
        log.warning("Release %s is beyond repair, so the changes since then are unknown.", previous.release)
        tables = build_tables(store, manifest, None)
    if faults := release_faults(tables):
        raise PublicationHeldError(f"The new release failed its checks: {'; '.join(faults)}.")
    types = load_dictionary(store, manifest.inputs.dictionary).semantic_types
    report = render_report(manifest, tables, dict(types["semantic_type", "name"].iter_rows()))
    return {name: to_parquet(rows.rechunk()) for name, rows in tables.items()}, report


def _write(shelf: Shelf, manifest: Manifest, previous: Manifest | None) -> tuple[Manifest, Latest]:
    store, folder = shelf.store, shelf.folder(manifest.release)
    tables, report = release_files(store, manifest, previous)
    manifest = manifest.but(
        tables={name: store.add_as(f"{folder}{name}.parquet", data) for name, data in tables.items()},
        report={path: store.add_as(f"{folder}report/{path}", data) for path, data in report.items()},
    )
    data = manifest.model_dump_json(indent=1).encode()
    ref = store.add_spare(store.add_as(shelf.manifest_key(manifest.release), data), data)
    return manifest, pointer_to(ref, manifest)


def pointer_to(ref: Ref, manifest: Manifest) -> Latest:
    return Latest(
        release=manifest.release,
        created_at=manifest.created_at,
        manifest=ref,
        tables={name: ref.key for name, ref in manifest.tables.items()},
        report=manifest.report[REPORT_PAGE].key,
        snapshot=manifest.inputs.literature.snapshot,
        watchlist_errors=len(manifest.inputs.watchlist.mistakes),
    )
