"""Start a watchlist, and read it before any model trains on it."""

from collections.abc import Sequence
from pathlib import Path

from hg_platform.home import Home
from hg_platform.publishing.inputs import current_watchlist
from hg_platform.publishing.snapshot import Snapshot
from hg_platform.storage.folder import FolderObjects
from hg_platform.watchlist import Watchlist, make_pair, watchlist_csv


def open_watchlist(home: Home, first_pair: Sequence[str] = ()) -> Watchlist:
    """`first_pair` starts a watchlist where there is none, and never changes one."""
    snapshot = Snapshot.of_state(home.store, home.store.state())
    if first_pair:
        a, c = first_pair
        make_pair(snapshot.dictionary, a, c)  # A mistyped name must not be saved.
        path = Path(home.watchlist)
        if "://" not in home.watchlist and not path.exists():
            FolderObjects(path.parent).put(path.name, watchlist_csv([(a, c)]))
    return current_watchlist(home, snapshot)
