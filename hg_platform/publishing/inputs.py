"""What the next release would be made from."""

from hg_platform.errors import InputError
from hg_platform.home import Home
from hg_platform.publishing.manifest import Inputs
from hg_platform.publishing.snapshot import Snapshot
from hg_platform.watchlist import Watchlist, read_watchlist


def current_watchlist(home: Home, snapshot: Snapshot) -> Watchlist:
    if not home.has_watchlist:
        raise InputError("There is no watchlist yet. Give --pair A C, or --watchlist FILE.")
    return read_watchlist(home.watchlist, snapshot.dictionary)


def current_inputs(home: Home, snapshot: Snapshot) -> Inputs:
    return Inputs(
        synthetic=home.synthetic,
        as_of=snapshot.as_of,
        literature=snapshot.literature,
        dictionary=snapshot.stored_dictionary,
        models=dict(snapshot.champions),
        watchlist=current_watchlist(home, snapshot),
        settings=home.settings.release,
    )
