"""From the sources to committed dictionaries, citations and counts."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime

from hg_platform.cooccurrence.compaction import compact, needs_compaction
from hg_platform.cooccurrence.updating import Updater
from hg_platform.dictionaries.building import build_dictionary
from hg_platform.dictionaries.dictionary import load_dictionary
from hg_platform.errors import InputError
from hg_platform.home import Home
from hg_platform.medline.ordering import Order, numbered_within, order_files
from hg_platform.medline.parsing import parse_files, unparsed
from hg_platform.sources import SourceFile, list_files, public_address
from hg_platform.storage.faults import INGEST, clear_fault, recording
from hg_platform.storage.manifest import AppliedFile, Forgotten, ParsedFile, State, StoredDictionary
from hg_platform.storage.store import Store

MIRROR_HINT = "If it has a baseline/ folder, only names such as baseline/pubmed26n0001.xml.gz count."

log = logging.getLogger(__name__)


def refresh_dictionary(home: Home) -> StoredDictionary:
    """Read MeSH again if its files have changed."""
    previous = home.store.state().dictionary
    stored = build_dictionary(home.store, home.mesh, previous, nlm_url=home.settings.nlm_mesh_url)
    home.store.commit(lambda state: state.but(dictionary=stored, mesh_source=public_address(home.mesh)))
    return stored


def ingest_sample(home: Home) -> None:
    """Let a question about the sample be the first thing that a newcomer tries."""
    if home.synthetic and not home.store.state().files:
        refresh_dictionary(home)
        Intake(home).apply()


class Intake:
    """One look at the MEDLINE source, and the work that it calls for."""

    def __init__(self, home: Home, *, switch_source: bool = False, forget: Sequence[str] = ()) -> None:
        self._home, self._store = home, home.store
        self._source = public_address(home.medline).rstrip("/")
        self._switch_source = switch_source or home.synthetic
        state = self._store.state()
        self._check_source(state)
        self._listed = {file.name: file for file in _medline_files(home)}
        if not self._listed and not state.files:
            raise InputError(f"{self._source} holds no MEDLINE files. {MIRROR_HINT}")
        numbers = home.settings.file_numbers
        self._asked = set(self._listed) if numbers is None else numbered_within(self._listed, numbers)
        if self._listed and not self._asked:
            raise InputError(f"{self._source} has no file numbered {home.settings.files}.")
        self._forget = {_full_name(name, {*state.files, *self._listed}) for name in forget}

    def wanted(self) -> list[SourceFile]:
        """The source's files that the store is to hold."""
        return self._wanted(self._store.state())

    def to_parse(self) -> list[SourceFile]:
        """The files that no one has read as they are now."""
        state = self._store.state()
        return unparsed(self._store, self._wanted(state), state.files)

    def parse(self, files: Sequence[SourceFile]) -> list[ParsedFile]:
        with recording(self._store, INGEST, InputError):
            return parse_files(self._store, files, self._store.state().files, self._home.settings.workers)

    def is_applied(self) -> bool:
        """Whether the store has caught up with the source and the dictionary."""
        state = self._store.state()
        known = {(file.name, file.fingerprint) for file in state.files.values()}
        if not state.dictionary or any(
            (file.name, file.fingerprint) not in known for file in self._wanted(state)
        ):
            return False
        return state.literature.applied == applied_files(state, self._order(state, set(state.files)).names)

    def apply(self) -> State:
        """Accept the source's files, and commit the citations and counts that they give."""
        parsed = {file.name: file for file in self.parse(self._wanted(self._store.state()))}
        self._store.commit(lambda state: self._with_files(state, parsed))
        clear_fault(self._store, INGEST)
        return self._store.commit(lambda state: compacted(self._store, state))

    def _with_files(self, state: State, parsed: dict[str, ParsedFile]) -> State:
        self._check_source(state)
        merely_touched = {
            name: mark.but(fingerprint=parsed[name].fingerprint)
            for name, mark in state.forgotten.items()
            if name in parsed and parsed[name].md5 == mark.md5
        }
        state = state.but(forgotten=state.forgotten | merely_touched)
        forgotten = self._forgotten(state)
        files = {name: file for name, file in (state.files | parsed).items() if name not in forgotten}
        order = self._order(state, set(files))
        if order.gap:
            with recording(self._store, INGEST, InputError):
                raise InputError(order.gap)
        state = state.but(
            source=self._source,
            files={name: file for name, file in files.items() if name not in order.obsolete},
            forgotten={name: mark for name, mark in forgotten.items() if name not in order.obsolete},
        )
        literature, wanted = state.literature, applied_files(state, order.names)
        if wanted != literature.applied:
            dictionary = load_dictionary(self._store, state.require_dictionary())
            literature = Updater(self._store, dictionary).update(literature, wanted)
            literature = literature.but(changed_at=datetime.now(UTC))
        trial = (
            f"only files {self._home.settings.files} were asked for" if self._skipped(set(files)) else None
        )
        partial = trial or order.partial
        return state.but(literature=literature.but(baseline_year=order.baseline_year, partial=partial))

    def _wanted(self, state: State) -> list[SourceFile]:
        names = self._asked - set(self._forgotten(state))
        names -= self._order(state, names | set(state.files)).obsolete
        return [file for name, file in self._listed.items() if name in names]

    def _order(self, state: State, accepted: set[str]) -> Order:
        forgotten = set(self._forgotten(state))
        return order_files(accepted - forgotten, forgotten | self._skipped(accepted))

    def _skipped(self, accepted: set[str]) -> set[str]:
        return set(self._listed) - self._asked - accepted

    def _forgotten(self, state: State) -> dict[str, Forgotten]:
        """The forgotten files, but for those that the source offers anew, and that may have changed."""
        marks = {}
        for name in {*state.forgotten, *self._forget}:
            offered, accepted = self._listed.get(name), state.files.get(name)
            if offered is None:
                marks[name] = Forgotten()
            elif (mark := state.forgotten.get(name)) and mark.fingerprint == offered.fingerprint:
                marks[name] = mark
            elif name in self._forget:
                md5 = accepted.md5 if accepted and accepted.fingerprint == offered.fingerprint else None
                marks[name] = Forgotten(fingerprint=offered.fingerprint, md5=md5)
        return marks

    def _check_source(self, state: State) -> None:
        if state.files and state.source != self._source and not self._switch_source:
            raise InputError(
                f"This store holds MEDLINE from {state.source}, not from {self._source}. Use another --home "
                "or --store, or add --switch-source if the source has moved."
            )


def applied_files(state: State, names: Sequence[str]) -> tuple[AppliedFile, ...]:
    terms = state.require_dictionary().tables["terms"].sha256
    return tuple(
        AppliedFile(
            name=file.name,
            events=file.events,
            names=file.names,
            rows=file.counts.records + file.counts.deletions,
            first_pmid=file.first_pmid,
            last_pmid=file.last_pmid,
            terms=terms if file.counts.named_headings else None,
        )
        for file in (state.files[name] for name in names)
    )


def compacted(store: Store, state: State) -> State:
    if not needs_compaction(state.literature):
        return state
    log.info("Compacting the citations and the tensor")
    return state.but(literature=compact(store, state.literature))


def _medline_files(home: Home) -> list[SourceFile]:
    """The store, MeSH and the watchlist may lie within the source, and are no part of it."""
    source = home.medline.rstrip("/")
    others = (place.rstrip("/") for place in (home.store.address, home.mesh, home.watchlist))
    within = tuple(f"{place}/" for place in others if place.startswith(f"{source}/"))
    return [file for file in list_files(home.medline) if not f"{file.address}/".startswith(within)]


def _full_name(given: str, names: set[str]) -> str:
    """A file's name within the source, from that name, its last part, or a whole path."""
    matches = {given} & names or {
        name for name in names if name.endswith(f"/{given}") or given.endswith(f"/{name}")
    }
    if len(matches) != 1:
        found = f"can mean {' or '.join(sorted(matches))}" if matches else "is not a file of this store"
        raise InputError(f"{given} {found}. `hg-platform export files` lists the files.")
    return matches.pop()
