"""A release, opened for reading."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from hg_platform.publishing.manifest import Manifest
from hg_platform.publishing.snapshot import Snapshot
from hg_platform.storage.frames import read_frame
from hg_platform.storage.store import Store
from hg_platform.watchlist import Pair


@dataclass(frozen=True)
class Release:
    store: Store
    manifest: Manifest

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot.of_release(self.store, self.manifest.inputs)

    @cached_property
    def pairs(self) -> dict[str, Pair]:
        return dict(zip(self.manifest.pair_ids, self.manifest.inputs.watchlist.pairs, strict=True))

    def table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        return read_frame(self.store, self.manifest.tables[name], columns)
