"""What changed for one pair, and why."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import polars as pl
from propcache.api import cached_property

from hg_platform.cooccurrence.articles import Pmids
from hg_platform.cooccurrence.candidates import Candidates, Kind, Side
from hg_platform.cooccurrence.corpus import Corpus
from hg_platform.dictionaries.codes import Codes, locate, union
from hg_platform.publishing.links import joined, links_to_each
from hg_platform.publishing.ranking import Ranking
from hg_platform.publishing.release import Release
from hg_platform.publishing.tables import Cause, Change

MARKED_FACTOR = 2
MARKED_PLACES = 10
_NO_PMIDS: Pmids = np.empty(0, np.int64)


@dataclass(frozen=True)
class News:
    change: Change
    cause: Cause
    pmids: Pmids = field(default_factory=lambda: _NO_PMIDS)
    bridge: int | None = None
    leg: str | None = None
    previous_rank: int | None = None
    rank: int | None = None
    detail: str | None = None


@dataclass(frozen=True)
class Before:
    release: Release
    corpus: Corpus
    ranks: Mapping[int, int]
    in_sets: Sequence[int]
    """The bridges of its complex hypotheses."""
    direct_articles: int | None
    """None if the pair was not monitored."""


class PairNews:
    def __init__(self, before: Before, after: Release, ranking: Ranking) -> None:
        self._before, self._after, self._ranking = before, after, ranking
        self._now = ranking.candidates
        self._then = Candidates.of(before.corpus, self._now.dictionary, ranking.pair)
        old, new = before.release.manifest.inputs, after.manifest.inputs
        self._settings = new.settings
        self._new_files = old.literature.snapshot != new.literature.snapshot
        self._new_mesh = old.dictionary.tables != new.dictionary.tables
        self._new_baseline = old.literature.baseline_year != new.literature.baseline_year
        self._new_model = old.ranking_models != new.ranking_models

    def all(self) -> Iterator[News]:
        monitored = self._before.direct_articles is not None
        if not monitored:
            yield News(Change.PAIR_ADDED, Cause.WATCHLIST)
        if len(self._now.direct) and not (
            self._before.direct_articles if monitored else len(self._then.direct)
        ):
            direct = self._now.direct
            yield News(Change.FIRST_DIRECT_LINK, self._data_cause(direct), direct, leg="ac")
        if monitored:
            yield from self._moves()
            if self._new_files:
                yield from self._first_articles()
                yield from self._lost_evidence()

    @cached_property
    def _old_top(self) -> Codes:
        top = self._settings.top_bridges
        return np.array([bridge for bridge, rank in self._before.ranks.items() if rank <= top], np.int32)

    def _moves(self) -> Iterator[News]:
        """A move is news if it is marked, or if the bridge crosses the line with new articles of its own."""
        top, old_ranks = self._settings.top_bridges, self._before.ranks
        bridges = np.union1d(self._old_top, self._now.bridges[self._ranking.order[:top]])
        moves = [
            (bridge, old_ranks.get(bridge, 0), rank)
            for bridge, rank in zip(bridges.tolist(), self._ranking.ranks_of(bridges).tolist(), strict=True)
            if self._move(old_ranks.get(bridge, 0), rank)
        ]
        moved = np.array([bridge for bridge, _, _ in moves], np.int32)
        differences = self._leg_differences(moved) if moves and self._new_files else [_NO_PMIDS] * len(moves)
        for (bridge, old, new), pmids in zip(moves, differences, strict=True):
            change, by_data = self._move(old, new), self._rank_under_old_model(bridge)
            if change and self._move(old, by_data) == change and (len(pmids) or _is_marked(old, by_data)):
                cause, why = self._data_cause(pmids), self._why_moved(bridge, pmids)
                yield News(change, cause, pmids, bridge, None, old or None, new or None, why)
            elif change and _is_marked(old, new):
                yield News(change, Cause.MODEL, _NO_PMIDS, bridge, None, old or None, new or None)

    def _move(self, old: int, new: int) -> Change | None:
        was_in, is_in = (0 < rank <= self._settings.top_bridges for rank in (old, new))
        if was_in != is_in:
            return Change.ENTERED if is_in else Change.LEFT
        if is_in and _is_marked(old, new):
            return Change.ROSE if new < old else Change.FELL
        return None

    def _why_moved(self, bridge: int, pmids: Pmids) -> str | None:
        """What its articles do not tell: a new kind moves a bridge far, even against its own gains."""
        then, now = (_kind_of(bridge, candidates) for candidates in (self._then, self._now))
        reasons = {
            f"was {then}, now {now}": then and now and then != now,
            "no article gained or lost": self._new_files and not len(pmids),
        }
        return "; ".join(reason for reason, holds in reasons.items() if holds) or None

    def _rank_under_old_model(self, bridge: int) -> int:
        """Where the data alone would have put a bridge."""
        if not (self._new_files or self._new_mesh):
            return self._before.ranks.get(bridge, 0)
        return int(self._old_model_ranking.ranks_of(np.array([bridge], np.int32))[0])

    @cached_property
    def _old_model_ranking(self) -> Ranking:
        if not self._new_model:
            return self._ranking
        release = self._before.release
        return Ranking(
            self._now, self._ranking.pair, release.snapshot, release.manifest.inputs.settings.rank_by
        )

    def _first_articles(self) -> Iterator[News]:
        """For the published candidates that this gives a second leg."""
        published = self._ranking.order[: self._settings.hypotheses]
        bridges = self._now.bridges[published[self._now.kinds[published] <= Kind.WEAK]]
        for leg, then, now in self._legs():
            fresh = bridges[np.append(then.counts, 0)[self._before.corpus.columns(bridges)] == 0]
            found = zip(
                fresh.tolist(), _leg_pmids(now, fresh), self._ranking.ranks_of(fresh).tolist(), strict=True
            )
            for bridge, pmids, rank in found:
                old = self._before.ranks.get(bridge)
                yield News(Change.FIRST_ARTICLE, self._data_cause(pmids), pmids, bridge, leg, old, rank)

    def _lost_evidence(self) -> Iterator[News]:
        """Retractions and deletions among the direct links, and on the legs that had evidence."""
        left = np.union1d(*(np.setdiff1d(then.pmids, now.pmids, True) for _, then, now in self._legs()))
        if not len(left):
            return
        stored = self._after.snapshot.citations(pl.Series(left), ["retracted"])
        fates = {
            Change.EVIDENCE_RETRACTED: (
                np.sort(stored.filter("retracted")["pmid"].to_numpy()),
                Cause.LITERATURE,
            ),
            Change.EVIDENCE_DELETED: (
                np.setdiff1d(left, stored["pmid"].to_numpy()),
                Cause.REINDEXING if self._new_baseline else Cause.LITERATURE,
            ),
        }
        ranks = self._before.ranks
        bridges = np.union1d(self._old_top, np.array(self._before.in_sets, np.int32))
        new_ranks = dict(zip(bridges.tolist(), self._ranking.ranks_of(bridges).tolist(), strict=True))
        legs = [("ac", None, self._then.direct)] + [
            (leg, bridge, pmids)
            for leg, then, _ in self._legs()
            for bridge, pmids in zip(bridges.tolist(), _leg_pmids(then, bridges), strict=True)
        ]
        for change, (gone, cause) in fates.items():
            for leg, bridge, pmids in legs:
                if len(lost := pmids[locate(gone, pmids) >= 0]):
                    old, new = (None, None) if bridge is None else (ranks[bridge], new_ranks[bridge] or None)
                    yield News(change, cause, lost, bridge, leg, old, new)

    def _leg_differences(self, bridges: Codes) -> list[Pmids]:
        """For each bridge, the articles that either leg gained or lost."""
        ab, bc = (
            map(partial(np.setxor1d, assume_unique=True), _leg_pmids(then, bridges), _leg_pmids(now, bridges))
            for _, then, now in self._legs()
        )
        return list(map(union, ab, bc))

    def _data_cause(self, pmids: Pmids) -> Cause:
        """Articles that were counted before and are counted still can only have been indexed anew."""
        if not len(pmids):
            others = Cause.MESH if self._new_mesh else Cause.LITERATURE
            return Cause.REINDEXING if self._new_baseline else others
        then, now = (len(corpus.lookup(pmids)) for corpus in (self._before.corpus, self._now.corpus))
        if then < len(pmids) or (now < len(pmids) and not self._new_baseline):
            return Cause.LITERATURE
        return Cause.MESH if self._new_mesh and not self._new_baseline else Cause.REINDEXING

    def _legs(self) -> tuple[tuple[str, Side, Side], ...]:
        return ("ab", self._then.a, self._now.a), ("bc", self._then.c, self._now.c)


def _is_marked(old: int, new: int) -> bool:
    better, worse = sorted((old, new))
    return not better or (worse >= MARKED_FACTOR * better and worse - better >= MARKED_PLACES)


def _kind_of(bridge: int, candidates: Candidates) -> str | None:
    (place,) = locate(candidates.bridges, np.array([bridge], np.int32))
    return Kind(candidates.kinds[place]).name.lower() if place >= 0 else None


def _leg_pmids(side: Side, bridges: Codes) -> list[Pmids]:
    """Each leg's PMIDs, sorted."""
    if not len(bridges):
        return []
    links = joined(list(links_to_each(side, bridges)))
    order = np.lexsort((links.pmids, links.targets))
    return np.split(links.pmids[order], np.searchsorted(links.targets[order], np.arange(1, len(bridges))))
