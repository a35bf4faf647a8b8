"""Start a watchlist, and read it before any model trains on it."""

from collections.abc import Sequence
from pathlib import Path

from hg_platform.home import Home
from hg_platform.publishing.inputs import current_watchlist
from hg_platform.publishing.snapshot import Snapshot
from hg_platform.storage.folder import FolderObjects
from hg_platform.watchlist import Watchlist, make_pair, watchlist_csv
from hg_platform.watchlist.reading import OPTIONAL_COLUMNS
from hg_platform.watchlist.spreadsheet import read_sheet


def check_watchlist_file(home: Home, first_pair: Sequence[str] = ()) -> None:
    """Refuse a file that is faulty as a whole. This needs no dictionary, so it can come before an ingest."""
    if not (first_pair and _can_start(home)):
        read_sheet(home.watchlist, OPTIONAL_COLUMNS)


def open_watchlist(home: Home, first_pair: Sequence[str] = ()) -> Watchlist:
    """`first_pair` starts a watchlist where there is none, and never changes one."""
    snapshot = Snapshot.of_state(home.store, home.store.state())
    if first_pair:
        a, c = first_pair
        make_pair(snapshot.dictionary, a, c)  # A mistyped name must not be saved.
        if _can_start(home):
            path = Path(home.watchlist)
            FolderObjects(path.parent).put(path.name, watchlist_csv([(a, c)]))
    return current_watchlist(home, snapshot)


def _can_start(home: Home) -> bool:
    return "://" not in home.watchlist and not Path(home.watchlist).exists()
