"""The Python interface: the commands' questions, answered as polars frames."""

import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from hg_platform.dictionaries.codes import to_codes
from hg_platform.errors import InputError
from hg_platform.home import SYNTHETIC_NOTICE, Home
from hg_platform.publishing.manifest import Shelf
from hg_platform.publishing.release import Release
from hg_platform.publishing.snapshot import Snapshot
from hg_platform.queries.bridges import find_bridges
from hg_platform.queries.discovery import find_discoveries
from hg_platform.queries.scoring import score_hypotheses
from hg_platform.queries.tracing import trace_articles
from hg_platform.rankers import MODELS
from hg_platform.watchlist import End, make_pair, read_hypotheses

Texts = str | Sequence[str]

log = logging.getLogger(__name__)


def connect(
    home: str | Path | None = None,
    *,
    store: str | None = None,
    as_of: int | None = None,
    release: str | None = None,
) -> "Queries":
    """Open the current data, or a release's. With `as_of`, only articles up to that year count."""
    opened = Home.open(home, store=store)
    if opened.synthetic:
        log.warning(SYNTHETIC_NOTICE)
    return Queries(opened, as_of, release)


class Queries:
    """Concepts are UIs, names or entry terms. All answers come from the state that the first one found."""

    def __init__(self, home: Home, as_of: int | None = None, release: str | None = None) -> None:
        self._home, self._as_of, self._release_id = home, as_of, release

    def bridges(
        self,
        a: str,
        c: str,
        *,
        top: int = 20,
        types: Texts = (),
        descendants_a: bool = False,
        descendants_c: bool = False,
        neural: bool = False,
    ) -> pl.DataFrame:
        """The best bridges between A and C. `neural` fills the set GNN's and InterHG's columns."""
        snapshot = self.snapshot
        pair = make_pair(snapshot.dictionary, a, c, _several(types), descendants_a, descendants_c)
        settings = self._release.manifest.inputs.settings if self._release else self._home.settings.release
        return self._marked(find_bridges(snapshot, pair, settings, _positive(top), neural=neural))

    def discover(
        self, a: str, *, top: int = 20, types: Texts = (), descendants: bool = False
    ) -> pl.DataFrame:
        """Concepts that no article joins to A, with the bridges that lead to each."""
        wanted = self.snapshot.dictionary.resolve_types(_several(types))
        end = End(concept=self.snapshot.dictionary.resolve(a), descendants=descendants)
        return self._marked(find_discoveries(self.snapshot, end, _positive(top), wanted))

    def score(self, file: str | Path, *, rank_by: str = "set_gnn", types: Texts = ()) -> pl.DataFrame:
        """Rank a CSV file's hypotheses within each pair. `types` keeps those whose bridges all match."""
        if rank_by not in MODELS:
            raise InputError(f"'{rank_by}' is not a model. Choose from {', '.join(MODELS)}.")
        dictionary = self.snapshot.dictionary
        wanted = dictionary.resolve_types(_several(types))
        hypotheses = read_hypotheses(str(file), dictionary)
        if wanted:
            hypotheses = [
                each for each in hypotheses if dictionary.has_types(to_codes(each.bridges), wanted).all()
            ]
        return self._marked(score_hypotheses(self.snapshot, hypotheses, rank_by))

    def trace(self, concept: str, *others: str, with_descendants: Texts = ()) -> pl.DataFrame:
        """The counted articles that have all of these concepts."""
        resolve = self.snapshot.dictionary.resolve
        concepts = dict.fromkeys(map(resolve, (concept, *others)), False)
        for text in _several(with_descendants):
            if (ui := resolve(text)) not in concepts:
                raise InputError(f"'{text}' cannot include its descendants: it is not one of the concepts.")
            concepts[ui] = True
        ends = [End(concept=ui, descendants=broad) for ui, broad in concepts.items()]
        return self._marked(trace_articles(self.snapshot, ends))

    @cached_property
    def snapshot(self) -> Snapshot:
        store = self._home.store
        if self._release:
            return self._release.snapshot
        if self._home.synthetic:
            from hg_platform.ingest import ingest_sample

            ingest_sample(self._home)
        return Snapshot.of_state(store, store.state(), self._as_of)

    @cached_property
    def _release(self) -> Release | None:
        shelf = Shelf(self._home.store, self._as_of)
        return Release(shelf.store, shelf.require(self._release_id)) if self._release_id else None

    def _marked(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(synthetic=self._home.synthetic)


def _several(texts: Texts) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


def _positive(top: int) -> int:
    if top < 1:
        raise InputError(f"`top` is {top}, but must be 1 or more.")
    return top
