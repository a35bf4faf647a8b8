"""What `run` shows of a release."""

import click
import polars as pl

from hg_platform.api import Queries
from hg_platform.cli.output import BRIDGE_HEADINGS, print_rows
from hg_platform.home import Home
from hg_platform.publishing.manifest import Shelf
from hg_platform.publishing.naming import with_scope
from hg_platform.publishing.release import Release
from hg_platform.sources import public_address
from hg_platform.watchlist import make_pair


def top_bridges(
    home: Home, as_of: int | None, release_id: str, only: tuple[str, str] | None, top: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rows of `pairs` and of `hypotheses`: for every pair, or for the one asked for, monitored or not."""
    release = Release(home.store, Shelf(home.store, as_of).require(release_id))
    pairs, bridges = release.table("pairs"), release.table("hypotheses").filter(pl.col("rank") <= top)
    if only is None:
        return pairs, bridges
    wanted = make_pair(release.snapshot.dictionary, *only).pair_id
    for pair_id, pair in release.pairs.items():
        if pair.pair_id == wanted:
            return pairs.filter(pair_id=pair_id), bridges.filter(pair_id=pair_id)
    click.echo(
        f"This pair is not monitored. To publish it, add it to {public_address(home.watchlist)}.", err=True
    )
    return pairs.clear(), Queries(home, as_of, release_id).bridges(*only, top=top)


def print_top_bridges(pairs: pl.DataFrame, bridges: pl.DataFrame, *, synthetic: bool) -> None:
    mark = " (synthetic)" if synthetic else ""
    if pairs.is_empty() and bridges.is_empty():
        click.echo("No bridges.")
    for pair in with_scope(pairs if len(pairs) else bridges.head(1)).iter_rows(named=True):
        title = f"{pair['concept_a_name']} -> ? -> {pair['concept_c_name']}{mark}"
        if "status" in pair:
            title += f": {pair['articles_a']:,} and {pair['articles_c']:,} articles"
            title += f", {pair['articles_ac']:,} with both"
        print_rows(bridges.filter(pair_id=pair["pair_id"]), BRIDGE_HEADINGS, title)
        click.echo()
