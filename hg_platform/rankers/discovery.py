"""Open discovery: the concepts that A has never met, ranked through its strongest bridges."""

import numpy as np
import polars as pl

from hg_platform.cooccurrence.candidates import Side
from hg_platform.cooccurrence.corpus import Corpus
from hg_platform.dictionaries.dictionary import Dictionary
from hg_platform.watchlist import End

BRIDGES = 50
ARTICLES_PER_BRIDGE = 2_000
BRIDGES_SHOWN = 5
SCHEMA = pl.Schema({"code": pl.Int32(), "score": pl.Float64(), "bridges": pl.List(pl.Int32)})


def discover(
    corpus: Corpus, dictionary: Dictionary, end: End, top: int, types: tuple[str, ...] = ()
) -> pl.DataFrame:
    side, vocabulary = Side(corpus, dictionary, end), corpus.vocabulary
    specific = ~np.isin(
        vocabulary, np.concatenate([dictionary.generic, dictionary.relatives(side.code), side.members])
    )
    met = np.flatnonzero(specific & (side.counts > 0))
    weights = side.counts[met] / max(side.size, 1) * np.log((corpus.size + 1) / corpus.totals[met])
    best = np.argsort(-weights, kind="stable")[:BRIDGES]
    bridges = vocabulary[met[best]]
    unmet = np.flatnonzero(specific & (side.counts == 0) & dictionary.has_types(vocabulary, types))
    paths = np.zeros((len(bridges), len(unmet)))
    for row, weight in enumerate(weights[best]):
        sample = corpus.articles(bridges[row : row + 1], ARTICLES_PER_BRIDGE)
        paths[row] = weight * sample.counts[unmet] / len(sample)
    scores = paths.sum(axis=0)
    order = np.argsort(-scores, kind="stable")[: min(top, np.count_nonzero(scores))]
    shown = [
        bridges[np.argsort(-p, kind="stable")[: min(BRIDGES_SHOWN, np.count_nonzero(p))]].tolist()
        for p in paths.T[order]
    ]
    return pl.DataFrame([vocabulary[unmet[order]], scores[order], shown], schema=SCHEMA, orient="col")
