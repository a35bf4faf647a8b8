"""The pairs that users monitor, and the spreadsheets that list them."""

from hg_platform.watchlist.pairs import End, Mistake, Pair, Watchlist, make_pair

__all__ = ["End", "Mistake", "Pair", "Watchlist", "make_pair"]
