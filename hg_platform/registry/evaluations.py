"""Benchmark results as MLflow runs."""

import uuid
from collections.abc import Mapping

import polars as pl

from hg_platform.registry.tracking import Registry

EXPERIMENT = "evaluations"


def log_evaluation(registry: Registry, summary: pl.DataFrame, params: Mapping[str, object]) -> dict[str, str]:
    """Log a run for each ranker, with the same metric names in all, and return their ids by ranker."""
    tags = {"evaluation": uuid.uuid4().hex[:8]}
    return {
        str(ranker): registry.log_run(
            EXPERIMENT, str(ranker), {"ranker": ranker, **params}, _metrics(rows), tags
        )
        for (ranker,), rows in summary.group_by("ranker", maintain_order=True)
    }


def _metrics(rows: pl.DataFrame) -> dict[str, list[float]]:
    suffixes = {"mean": "", "low": ".low", "high": ".high", "seed_sd": ".seed_sd", "cases": ".cases"}
    return {
        f"{row['protocol']}.{row['measure']}{suffix}": [row[column]]
        for row in rows.iter_rows(named=True)
        for column, suffix in suffixes.items()
        if row[column] is not None
    }
