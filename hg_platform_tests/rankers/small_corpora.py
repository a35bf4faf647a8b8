"""Small corpora that the tests of both papers' models share."""

from dataclasses import replace

import numpy as np
import polars as pl
import scipy.sparse as sp

from hg_platform.cooccurrence.corpus import Corpus
from hg_platform_tests.sample_training import sample_citations, sample_data


def random_articles(seed, articles=40, concepts=30, longest=7):
    """A matrix of ones. Early concepts are the commonest, and the articles' sizes vary from one up."""
    random, shares = np.random.default_rng(seed), 1 / np.arange(1, concepts + 1)
    dense = np.zeros((articles, concepts), np.float32)
    for row in dense:
        row[random.choice(concepts, random.integers(longest) + 1, replace=False, p=shares / shares.sum())] = 1
    return sp.csr_array(dense)


def with_articles(descriptors_by_pmid, *, alone=False):
    """The sample's training data with more articles, or with those alone."""
    citations = sample_citations()
    added = [
        citations[0]
        .with_columns(
            pl.lit([], pl.List(pl.String)).alias(name) for name in ("supplementary", "major", "qualifiers")
        )
        .with_columns(pmid=pl.lit(pmid, pl.Int64), descriptors=pl.lit(uis), retracted=False)
        for pmid, uis in descriptors_by_pmid.items()
    ]
    return replace(sample_data(), corpus=Corpus.from_citations(pl.concat(added + [citations] * (not alone))))
