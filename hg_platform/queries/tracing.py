"""The articles behind a count."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hg_platform.cooccurrence.candidates import Side
from hg_platform.publishing.evidence import about, with_details
from hg_platform.publishing.links import direct_links, joined
from hg_platform.publishing.snapshot import Snapshot
from hg_platform.publishing.tables import ARTICLE_COLUMNS
from hg_platform.storage.tables import Table
from hg_platform.watchlist import End

ARTICLES = Table("articles", "an article that has all of the concepts", ("pmid",), ARTICLE_COLUMNS)


def trace_articles(snapshot: Snapshot, ends: Sequence[End]) -> pl.DataFrame:
    """Best first. The first two concepts are the leg whose major topics and aspect are given."""
    first, *others = (Side(snapshot.corpus, snapshot.dictionary, end) for end in ends)
    second = others[0] if others else first
    links = joined([links for links, _ in direct_links(first, second)])
    for side in others[1:]:
        links = links[np.isin(links.pmids, side.pmids)]
    rows = links.best(len(links.pmids)).to_frame().with_columns(about=about(first.members, second.members))
    if not others:
        rows = rows.with_columns(pl.col("major_topics") // 2)
    return ARTICLES.conform(with_details(rows, snapshot))
