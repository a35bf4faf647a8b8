"""The tables of a release, as a function of its manifest."""

from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import polars as pl

from hg_platform.cooccurrence.candidates import Kind
from hg_platform.dictionaries.codes import Codes, locate, to_codes
from hg_platform.publishing import tables
from hg_platform.publishing.changes import Comparison
from hg_platform.publishing.evidence import about, with_details
from hg_platform.publishing.findings import NEURAL_COLUMNS, Findings, described
from hg_platform.publishing.manifest import Manifest
from hg_platform.publishing.naming import pair_identity, with_names
from hg_platform.publishing.ranking import Places, Ranking, one_blas_thread
from hg_platform.publishing.release import Release
from hg_platform.storage.store import Store
from hg_platform.watchlist import Pair

if TYPE_CHECKING:
    from hg_platform.rankers.interhg.model import InterHg
    from hg_platform.rankers.set_gnn.model import SetGnn

Tables = dict[str, pl.DataFrame]
Row = dict[str, Any]
COMPLEX_POOL = 50
MOST_THREADS = 4
_SETS = pl.Schema({"bridges": pl.List(pl.Int32), "gnn_score": pl.Float64()})


def build_tables(store: Store, manifest: Manifest, previous: Manifest | None) -> Tables:
    return _Contents(Release(store, manifest), Release(store, previous) if previous else None).tables()


class _Contents:
    def __init__(self, release: Release, previous: Release | None) -> None:
        self._pairs = release.pairs
        self._manifest = release.manifest
        self._settings = release.manifest.inputs.settings
        self._snapshot = release.snapshot
        self._previous = previous
        self._comparison = Comparison(previous, release)

    def tables(self) -> Tables:
        snapshot, dictionary = self._snapshot, self._snapshot.dictionary
        with one_blas_thread(), ThreadPoolExecutor(min(pl.thread_pool_size(), MOST_THREADS)) as pool:
            results = list(pool.map(self._about_pair, self._pairs, self._pairs.values()))
        pairs = pl.DataFrame([row for row, _ in results] + self._mistakes(), tables.PAIRS.schema)
        by_pair = [frames for _, frames in results]
        parts = {
            name: pl.concat(frames[name] for frames in by_pair) for name in (by_pair[0] if by_pair else ())
        }
        found = {name: table.empty() for name, table in tables.RELEASE_TABLES.items()}
        if parts:
            evidence = with_details(parts["evidence"], snapshot)
            evidence = evidence.with_columns(
                rank=pl.int_range(1, pl.len() + 1).over("pair_id", "leg", "bridge")
            )
            about_pairs = {
                "hypotheses": described(parts["hypotheses"], dictionary),
                "complex_hypotheses": with_names(parts["complex_hypotheses"], dictionary, "bridges"),
                "evidence": with_names(evidence, dictionary, "bridge"),
                "leg_history": with_names(parts["leg_history"], dictionary, "bridge"),
            }
            ends = pairs.select("pair_id", "^concept_[ac].*$")
            found |= {
                name: rows.join(ends, on="pair_id", maintain_order="left")
                for name, rows in about_pairs.items()
            }
        found |= {
            "concepts": snapshot.concepts(),
            "pairs": pairs,
            "explanations": self._explanations(pairs, found["hypotheses"]),
            "changes": self._comparison.table(),
        }
        stamp = {
            "release": pl.lit(self._manifest.release),
            "synthetic": pl.lit(self._manifest.inputs.synthetic),
        }
        found["releases"] = self._index_row(len(pairs), len(found["changes"]))
        found = {
            name: tables.RELEASE_TABLES[name].conform(rows.with_columns(**stamp))
            for name, rows in found.items()
        }
        if self._previous:
            found["releases"] = pl.concat(
                [self._previous.table("releases"), found["releases"]], how="diagonal"
            )
        return found

    def _about_pair(self, pair_id: str, pair: Pair) -> tuple[Row, Tables]:
        """Its row of `pairs`, and its part of the other tables."""
        ranking = Ranking.of(self._snapshot, pair, self._settings.rank_by)
        candidates = ranking.candidates
        sets = self._complex_hypotheses(ranking)
        in_sets = locate(candidates.bridges, sets["bridges"].explode().drop_nulls().to_numpy())
        evidenced = np.union1d(ranking.order[: self._settings.top_bridges], in_sets)
        evidenced = evidenced[np.argsort(ranking.ranks[evidenced])]
        places = np.concatenate([evidenced, np.setdiff1d(self._published(ranking), evidenced)])
        findings = Findings(ranking, places, self._settings, len(evidenced))

        bridges = findings.bridges(neural=True)
        previous_ranks = self._comparison.published_ranks(pair_id, bridges["bridge"].to_numpy())
        a, c, leg = candidates.a.members, candidates.c.members, pl.col("leg")
        ends = pl.when(leg == "ab").then(about(a)).when(leg == "bc").then(about(c)).otherwise(about(a, c))
        rows = {
            "hypotheses": bridges.with_columns(previous_rank=previous_ranks),
            "complex_hypotheses": sets.with_row_index("rank", 1),
            "evidence": findings.evidence().with_columns(about=pl.concat_list(ends, "bridge")),
            "leg_history": findings.history(),
        }
        self._comparison.add(pair_id, ranking)
        summary = pair_identity(pair_id, pair, self._snapshot.dictionary) | _wishes(pair) | findings.summary()
        return summary, {name: frame.with_columns(pair_id=pl.lit(pair_id)) for name, frame in rows.items()}

    def _published(self, ranking: Ranking) -> Places:
        depth = self._settings.hypotheses
        own_ranks = (ranking.own_ranks(name) for name in NEURAL_COLUMNS)
        neural = [np.flatnonzero((ranks > 0) & (ranks <= depth)) for ranks in own_ranks]
        return np.unique(
            np.concatenate([ranking.order[:depth], ranking.order_by("default")[:depth], *neural])
        )

    def _complex_hypotheses(self, ranking: Ranking) -> pl.DataFrame:
        """The GNN combines the best two-legged bridges. Left to itself, it would combine check tags."""
        gnn, candidates = cast("SetGnn | None", self._snapshot.model("set_gnn")), ranking.candidates
        best = ranking.order[:COMPLEX_POOL]
        pool: Codes = np.sort(candidates.bridges[best[candidates.kinds[best] <= Kind.WEAK]])
        sets = (
            gnn.complex_hypotheses(candidates, pool, self._settings.complex_hypotheses)
            if gnn and len(pool)
            else []
        )
        frame = pl.DataFrame([(bridges.tolist(), score) for bridges, score in sets], _SETS, orient="row")
        return frame.sort("gnn_score", descending=True, maintain_order=True)

    def _mistakes(self) -> list[Row]:
        return [
            {
                "pair_id": f"line-{mistake.line}",
                "concept_a_name": mistake.concept_a,
                "concept_c_name": mistake.concept_c,
                "label": mistake.label,
                "status": "error",
                "error": f"Line {mistake.line}: {mistake.message}",
            }
            for mistake in self._manifest.inputs.watchlist.mistakes
        ]

    def _explanations(self, pairs: pl.DataFrame, hypotheses: pl.DataFrame) -> pl.DataFrame:
        interhg, dictionary = (
            cast("InterHg | None", self._snapshot.model("interhg")),
            self._snapshot.dictionary,
        )
        concepts = (
            pl.concat([*pairs["concept_a", "concept_c"], hypotheses["bridge"]]).drop_nulls().unique().sort()
        )
        if interhg is None or concepts.is_empty():
            return tables.EXPLANATIONS.empty()
        type_names = dict(dictionary.semantic_types["semantic_type", "name"].iter_rows())
        rows = with_names(interhg.explain(to_codes(concepts)), dictionary, "concept")
        return rows.with_columns(semantic_type_name=pl.col("semantic_type").replace(type_names))

    def _index_row(self, pairs: int, changes: int) -> pl.DataFrame:
        inputs = self._manifest.inputs
        row = {
            "created_at": self._manifest.created_at,
            "citations": inputs.literature.citation_count,
            "mesh_year": inputs.dictionary.year,
            "partial": inputs.literature.partial,
            "pairs": pairs,
            "changes": changes,
        }
        return pl.DataFrame([row], tables.RELEASES.schema)


def _wishes(pair: Pair) -> Row:
    return {
        "label": pair.label,
        "descendants_a": pair.a.descendants,
        "descendants_c": pair.c.descendants,
        "semantic_types": list(pair.types),
    }
