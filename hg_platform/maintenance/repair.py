"""Make damaged objects again. Most are named by their checksum, so making one again puts it back in place."""

import hashlib
import logging
from collections.abc import Mapping
from typing import Any

from hg_platform.cooccurrence.updating import Updater
from hg_platform.dictionaries.building import build_dictionary
from hg_platform.dictionaries.dictionary import load_dictionary
from hg_platform.home import Home
from hg_platform.maintenance.verification import Verification
from hg_platform.medline.parsing import parse_again
from hg_platform.publishing.manifest import Manifest, Shelf, shelves
from hg_platform.publishing.publisher import release_files
from hg_platform.sources import list_files
from hg_platform.storage.manifest import (
    Champion,
    Literature,
    Ref,
    State,
    StoredDictionary,
    line_name,
    refs_in,
)

log = logging.getLogger(__name__)


class Repair:
    def __init__(self, home: Home, found: Verification) -> None:
        self._home, self._store = home, home.store
        self._found = found
        self._rebuilt = Literature()

    def run(self) -> None:
        state = self._store.state()
        releases = [
            (shelf, release) for shelf in shelves(self._store) for release in reversed(shelf.history())
        ]
        self._dictionary(state)
        self._parsed_files(state)
        for name, line in state.lines.items():
            self._models(name, line.champions)
        for shelf, release in releases:
            self._models(line_name(shelf.as_of), release.inputs.models)
            self._pinned_literature(release)
        self._store.commit(self._with_sound_literature)
        for shelf, release in releases:
            self._release_files(shelf, release)

    def _damaged(self, part: Any) -> list[Ref]:
        return [ref for ref in refs_in(part) if ref in self._found.damaged and not self._store.is_intact(ref)]

    def _dictionary(self, state: State) -> None:
        if self._damaged(state.dictionary):
            log.info("Reading MeSH again")
            stored = build_dictionary(
                self._store, self._home.mesh, None, nlm_url=self._home.settings.nlm_mesh_url
            )
            if self._damaged(state.dictionary):
                log.warning("The record of earlier MeSH years was damaged, and starts again from this year")
                self._store.commit(lambda state: state.but(dictionary=stored))

    def _parsed_files(self, state: State) -> None:
        if names := {name for name, file in state.files.items() if self._damaged(file)}:
            for file in list_files(self._home.medline):
                if file.name in names:
                    parse_again(self._store, file)

    def _models(self, line: str, champions: Mapping[str, Champion]) -> None:
        for name, champion in champions.items():
            if self._damaged(champion):
                from hg_platform.registry.slot import Slot

                Slot(self._store, self._home.registry, line, name).restore(champion)

    def _pinned_literature(self, release: Manifest) -> None:
        pinned = release.inputs.literature
        if self._damaged(self._store.state().rebuilt.get(pinned.snapshot, pinned)):
            rebuilt = self._rebuild(pinned, release.inputs.dictionary)
            if self._damaged(pinned):
                self._store.commit(
                    lambda state: state.but(rebuilt=state.rebuilt | {pinned.snapshot: rebuilt})
                )

    def _with_sound_literature(self, state: State) -> State:
        if self._damaged(state.literature) or self._found.counts_agree is False:
            return state.but(literature=self._rebuild(state.literature, state.require_dictionary()))
        return state

    def _rebuild(self, literature: Literature, dictionary: StoredDictionary) -> Literature:
        """Each rebuild goes on from the one before, as releases mostly differ by a few files."""
        log.info("Counting the citations of %d files again", len(literature.applied))
        updater = Updater(self._store, load_dictionary(self._store, dictionary))
        self._rebuilt = updater.update(self._rebuilt, literature.applied)
        labels = ("baseline_year", "partial", "changed_at")
        return self._rebuilt.but(**{name: getattr(literature, name) for name in labels})

    def _release_files(self, shelf: Shelf, release: Manifest) -> None:
        if not self._damaged([release.tables, release.report]):
            return
        log.info("Rebuilding release %s", release.release)
        previous = shelf.find(release.previous) if release.previous else None
        tables, report = release_files(self._store, release, previous)
        for refs, files in ((release.tables, tables), (release.report, report)):
            for name, ref in refs.items():
                if hashlib.sha256(files.get(name, b"")).hexdigest() == ref.sha256:
                    self._store.objects.put(ref.key, files[name])
