"""Count the stored citations again, and compare that with the tensor."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import polars as pl

from hg_platform.cooccurrence.articles import UNDATED, Pmids, scrambled
from hg_platform.cooccurrence.index import Index
from hg_platform.cooccurrence.period import Shard
from hg_platform.cooccurrence.segments import find_citations, open_corpus, open_shards, scan_citations
from hg_platform.cooccurrence.tensor import ALL_CONCEPTS, CELLS, TOTALS, count_cells, count_totals, net
from hg_platform.dictionaries.codes import code_expr
from hg_platform.storage.frames import read_frame, scan_frames
from hg_platform.storage.manifest import Literature
from hg_platform.storage.store import Store

SAMPLED_ROWS = 8
_DRAWS = 100
_MOST_ARTICLES = 50


def recount_all(store: Store, literature: Literature) -> bool:
    """Whether every cell and total agrees. A weighted sum of hashes compares them without holding them."""
    cells, totals = [], []
    for segment in literature.segments:
        articles = Index.build(scan_citations(store, literature.but(segments=(segment,))).collect()).articles
        cells.append(_signature([count_cells(articles)]))
        totals.append(_signature([count_totals(articles)]))
    return all(
        sum(recounted) % 2**64 == _signature(read_frame(store, ref) for ref in stored)
        for recounted, stored in ((cells, literature.cells), (totals, literature.totals))
    )


def recount_sample(store: Store, literature: Literature) -> tuple[int, int]:
    """The cells compared and those that differ, for a few concepts in one year each.

    The count is a plain join on the citations' own lists, which shares no code with the tensor's counter.
    """
    shards = open_shards(store, literature)
    rows = dict(islice(_short_rows(store, literature, shards), SAMPLED_ROWS))
    if not rows:
        return 0, 0
    sampled = pl.any_horizontal((pl.col("year") == year) & (pl.col("code_1") == code) for year, code in rows)
    pmids, columns = np.unique(np.concatenate(list(rows.values()))), ["descriptors", "supplementary"]
    citations = find_citations(store, literature, shards, pmids, ["pmid", "year", *columns])
    codes = citations.select("pmid", "year", ui=pl.concat_list(columns)).explode("ui")
    codes = codes.select("pmid", "year", code_1=code_expr(pl.col("ui")))
    pairs = codes.filter(sampled).join(codes.select("pmid", code_2="code_1"), on="pmid")
    counted = set(pairs.filter(pl.col("code_1") < pl.col("code_2")).group_by(CELLS.key).len().iter_rows())
    cells = scan_frames(store, literature.cells, CELLS.schema).filter(sampled)
    stored = set(net(cells, CELLS).collect().iter_rows())
    return len(counted | stored), len(counted ^ stored)


def _short_rows(
    store: Store, literature: Literature, shards: list[Shard]
) -> Iterator[tuple[tuple[int, int], Pmids]]:
    """Years and concepts that the last update touched, in a seeded order, each with its few articles."""
    corpus = open_corpus(store, literature, shards, {})
    touched = scan_frames(store, literature.totals[-1:], TOTALS.schema)
    rows = touched.filter(pl.col("code") != ALL_CONCEPTS, pl.col("year") != UNDATED).collect()
    for year, code, _ in rows.sample(min(_DRAWS, len(rows)), seed=int(literature.snapshot[:8], 16)).rows():
        pmids = corpus.after(year - 1).until(year).pmids(np.array([code], np.int32))
        if len(pmids) <= _MOST_ARTICLES:
            yield (year, code), pmids


def _signature(parts: Iterable[pl.DataFrame]) -> int:
    total = 0
    for part in parts:
        mixed = np.zeros(len(part), np.uint64)
        for column in part.drop("articles"):
            mixed = scrambled(mixed + column.to_numpy().astype(np.uint64), 0)
        total += int((mixed * part["articles"].to_numpy().astype(np.uint64)).sum())
    return total % 2**64
