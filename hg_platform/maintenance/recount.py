"""Count the stored citations again, and compare that with the tensor."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from hg_platform.cooccurrence.articles import UNDATED, scrambled
from hg_platform.cooccurrence.index import Index
from hg_platform.cooccurrence.segments import find_citations, open_corpus, open_shards, scan_citations
from hg_platform.cooccurrence.tensor import ALL_CONCEPTS, CELLS, TOTALS, count_cells, count_totals, net
from hg_platform.dictionaries.codes import code_expr
from hg_platform.storage.frames import read_frame, scan_frames
from hg_platform.storage.manifest import Literature
from hg_platform.storage.store import Store

SAMPLED_ROWS = 8
_LARGEST_SAMPLED_ROW = 25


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
    totals = net(scan_frames(store, literature.totals[-1:], TOTALS.schema), TOTALS)
    small = totals.filter(
        pl.col("code") != ALL_CONCEPTS, pl.col("articles").abs() <= _LARGEST_SAMPLED_ROW
    ).collect()
    drawn = small.sample(min(SAMPLED_ROWS, len(small)), seed=int(literature.snapshot[:8], 16))
    shards = open_shards(store, literature)
    articles = open_corpus(store, literature, shards, {})
    compared = differing = 0
    for year, code, _ in drawn.iter_rows():
        found = articles.articles(np.array([code], np.int32))
        pmids = found.pmids[found.years == year]
        citations = find_citations(store, literature, shards, pmids, ["year", "descriptors", "supplementary"])
        concepts = citations.select(
            pl.col("year").fill_null(UNDATED), ui=pl.concat_list("descriptors", "supplementary")
        )
        others = (
            concepts.explode("ui")
            .select("year", code_2=code_expr(pl.col("ui")))
            .filter(pl.col("code_2") > code)
        )
        counted = set(others.group_by("year", "code_2").len().iter_rows())
        row = net(scan_frames(store, literature.cells, CELLS.schema).filter(year=year, code_1=code), CELLS)
        stored = set(row.drop("code_1").collect().iter_rows())
        compared, differing = compared + len(counted | stored), differing + len(counted ^ stored)
    return compared, differing


def _signature(parts: Iterable[pl.DataFrame]) -> int:
    total = 0
    for part in parts:
        mixed = np.zeros(len(part), np.uint64)
        for column in part.drop("articles"):
            mixed = scrambled(mixed + column.to_numpy().astype(np.uint64), 0)
        total += int((mixed * part["articles"].to_numpy().astype(np.uint64)).sum())
    return total % 2**64
