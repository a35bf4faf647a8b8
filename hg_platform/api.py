"""The Python interface: the commands' questions, answered as polars frames."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import polars as pl

from hg_platform.dictionaries.codes import to_codes
from hg_platform.errors import InputError
from hg_platform.home import Home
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


def connect(
    home: str | Path | None = None,
    *,
    store: str | None = None,
    as_of: int | None = None,
    release: str | None = None,
) -> "Queries":
    """Open the current data, or a release's. With `as_of`, only articles up to that year count."""
    return Queries(Home.open(home, store=store), as_of, release)


class Queries:
    """Concepts are UIs, names or entry terms. All answers come from the state that the first one found."""

    def __init__(self, home: Home, as_of: int | None = None, release: str | None = None) -> None:
        self._home, self._as_of, self._release = home, as_of, release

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
        return self._marked(find_bridges(snapshot, pair, self._home.settings.release, top, neural=neural))

    def discover(
        self, a: str, *, top: int = 20, types: Texts = (), descendants: bool = False
    ) -> pl.DataFrame:
        """Concepts that no article joins to A, with the bridges that lead to each."""
        wanted = self.snapshot.dictionary.resolve_types(_several(types))
        return self._marked(find_discoveries(self.snapshot, self._end(a, descendants), top, wanted))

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
        broad = {self.snapshot.dictionary.resolve(text) for text in _several(with_descendants)}
        ends = [self._end(text) for text in (concept, *others)]
        return self._marked(
            trace_articles(self.snapshot, [end.but(descendants=end.concept in broad) for end in ends])
        )

    @cached_property
    def snapshot(self) -> Snapshot:
        store = self._home.store
        if self._release:
            return Release(store, Shelf(store, self._as_of).require(self._release)).snapshot
        if self._home.synthetic:
            from hg_platform.ingest import ingest_sample

            ingest_sample(self._home)
        return Snapshot.of_state(store, store.state(), self._as_of)

    def _end(self, text: str, descendants: bool = False) -> End:
        return End(concept=self.snapshot.dictionary.resolve(text), descendants=descendants)

    def _marked(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(synthetic=self._home.synthetic)


def _several(texts: Texts) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts
