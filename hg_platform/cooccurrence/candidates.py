"""The candidate bridges of one pair, with the counts that every ranker starts from."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property

from hg_platform.cooccurrence.articles import Articles, Counts, Pmids
from hg_platform.cooccurrence.corpus import Corpus
from hg_platform.dictionaries.codes import Codes, to_code
from hg_platform.dictionaries.dictionary import Dictionary
from hg_platform.watchlist import End, Pair

SAMPLE_ARTICLES = 20_000
LEAST_BACKGROUND_SHARE = 0.2


class Kind(IntEnum):
    """What a candidate is. Rankings list the kinds in this order."""

    BRIDGE = 0
    WEAK = 1
    ONE_LEG = 2
    RELATIVE = 3
    GENERIC = 4


@lru_cache(maxsize=4096)
def _codes_of(end: End, dictionary: Dictionary) -> tuple[int, Codes]:
    return to_code(end.concept), end.members(dictionary)


class Side:
    """The literature of one end of a pair."""

    def __init__(self, corpus: Corpus, dictionary: Dictionary, end: End) -> None:
        self._corpus = corpus
        self.code, self.members = _codes_of(end, dictionary)

    @cached_property
    def pmids(self) -> Pmids:
        return self._corpus.pmids(self.members)

    @property
    def size(self) -> int:
        return len(self.pmids)

    @cached_property
    def sample(self) -> Articles:
        """Its articles, or a fixed sample of a large literature."""
        return self._corpus.articles(self.members, SAMPLE_ARTICLES)

    @cached_property
    def counts(self) -> Counts:
        """The exact number of its articles that have each concept of the corpus."""
        return sum((batch.counts for batch in self.batches()), np.zeros_like(self._corpus.totals))

    def batches(self) -> Iterable[Articles]:
        """All of its articles, in parts of bounded size."""
        return [self.sample] if self.size <= SAMPLE_ARTICLES else self._corpus.batches(self.members)


@dataclass(frozen=True)
class Candidates:
    """Every concept that co-occurs with A or with C. The arrays follow `bridges`, which is sorted."""

    corpus: Corpus
    dictionary: Dictionary
    a: Side
    c: Side

    @classmethod
    def of(cls, corpus: Corpus, dictionary: Dictionary, pair: Pair) -> "Candidates":
        return cls(corpus, dictionary, Side(corpus, dictionary, pair.a), Side(corpus, dictionary, pair.c))

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def columns(self) -> NDArray[np.intp]:
        """The candidates' places in the corpus's vocabulary."""
        met = np.flatnonzero(self.a.counts + self.c.counts)
        ends = np.concatenate([self.a.members, self.c.members])
        return met[~np.isin(self.corpus.vocabulary[met], ends)]

    @cached_property
    def bridges(self) -> Codes:
        return self.corpus.vocabulary[self.columns]

    @cached_property
    def ab(self) -> Counts:
        return self.a.counts[self.columns]

    @cached_property
    def bc(self) -> Counts:
        return self.c.counts[self.columns]

    @cached_property
    def totals(self) -> Counts:
        """Each candidate's articles in the whole corpus."""
        return self.corpus.totals[self.columns]

    @cached_property
    def direct(self) -> Pmids:
        """The articles that have both A and C."""
        return np.intersect1d(self.a.pmids, self.c.pmids, assume_unique=True)

    @property
    def has_background(self) -> bool:
        """Whether the corpus holds enough besides the two literatures to say what chance is."""
        others = self.corpus.size - (self.a.size + self.c.size - len(self.direct))
        return others >= LEAST_BACKGROUND_SHARE * self.corpus.size

    @cached_property
    def kinds(self) -> NDArray[np.int8]:
        two_legs = (self.ab > 0) & (self.bc > 0)
        above_chance = (self.ab * self.corpus.size > self.a.size * self.totals) & (
            self.bc * self.corpus.size > self.c.size * self.totals
        )
        relatives = np.concatenate([self.dictionary.relatives(side.code) for side in (self.a, self.c)])
        rules = {
            Kind.GENERIC: np.isin(self.bridges, self.dictionary.generic),
            Kind.RELATIVE: np.isin(self.bridges, relatives),
            Kind.BRIDGE: above_chance if self.has_background else two_legs,
            Kind.WEAK: two_legs,
        }
        return np.select(list(rules.values()), list(rules), Kind.ONE_LEG).astype(np.int8)

    def ranked(self, *scores: NDArray[np.floating]) -> NDArray[np.intp]:
        """The order that users see: by kind, by each score in turn with the unscored last, and by UI."""
        return np.lexsort((*(-np.nan_to_num(each, nan=-np.inf) for each in reversed(scores)), self.kinds))
