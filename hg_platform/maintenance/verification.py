"""Check every object that the state or a kept release lists."""

import hashlib
from dataclasses import dataclass

from hg_platform.maintenance.recount import recount_all
from hg_platform.publishing.manifest import Manifest, shelves
from hg_platform.storage.manifest import Ref, State, refs_in
from hg_platform.storage.store import DamagedObjectError, Store


@dataclass(frozen=True)
class Verification:
    objects: int
    damaged: dict[Ref, str]
    counts_agree: bool | None
    """None if damage kept the citations from being counted again."""

    @property
    def faults(self) -> list[str]:
        miscounted = (
            ["The tensor differs from a recount of the citations."] if self.counts_agree is False else []
        )
        return [*self.damaged.values(), *miscounted]


def needed_by(release: Manifest, state: State) -> set[Ref]:
    literature = state.rebuilt.get(release.inputs.literature.snapshot, release.inputs.literature)
    return set(refs_in(release.but(inputs=release.inputs.but(literature=literature))))


def verify(store: Store) -> Verification:
    state = store.state()
    refs = set(refs_in(state))
    for shelf in shelves(store):
        refs.update(*(needed_by(release, state) for release in shelf.history()))
    damaged = {}
    for ref in sorted(refs, key=lambda ref: ref.key):
        try:
            store.read(ref)
        except DamagedObjectError as error:
            damaged[ref] = str(error)
        if (copy := store.cache.find(ref.key)) is not None and hashlib.sha256(copy).hexdigest() != ref.sha256:
            store.cache.delete(ref.key)
    countable = damaged.keys().isdisjoint(refs_in(state.literature))
    return Verification(len(refs), damaged, recount_all(store, state.literature) if countable else None)
