"""The pairs that users monitor, and the spreadsheets that list them."""

from hg_platform.watchlist.hypotheses import Hypothesis, read_hypotheses
from hg_platform.watchlist.pairs import End, Mistake, Pair, Watchlist, make_pair
from hg_platform.watchlist.reading import read_watchlist, watchlist_csv

__all__ = [
    "End",
    "Hypothesis",
    "Mistake",
    "Pair",
    "Watchlist",
    "make_pair",
    "read_hypotheses",
    "read_watchlist",
    "watchlist_csv",
]
