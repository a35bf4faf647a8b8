"""The watchlist, and the three registered models that serve it."""

import dagster as dg

from hg_platform.monitoring import open_watchlist
from hg_platform.orchestration.metadata import ROW_COUNT
from hg_platform.orchestration.resources import HomeParam, RunSettings
from hg_platform.storage.manifest import line_name
from hg_platform.training import train_if_stale

_NAMES_CHECK = dg.AssetCheckSpec(
    "names_resolve", asset="watchlist", description="Every row names two concepts."
)
_MODELS = {
    "default": ("default_ranker", "Ranks bridges. It learns from links hidden in the corpus itself."),
    "set_gnn": ("set_gnn", "Scores sets of concepts, and so hypotheses with several bridges."),
    "interhg": ("interhg", "Embeds concepts, and explains each by UMLS semantic types."),
}


@dg.asset(
    group_name="watchlist", kinds={"csv"}, deps=["dictionaries", "citations"], check_specs=[_NAMES_CHECK]
)
def watchlist(home: HomeParam, run: RunSettings) -> dg.MaterializeResult:
    """The monitored pairs of concepts."""
    found = open_watchlist(home, run.first_pair)
    if run.stop_at_mistakes:
        found.raise_for_mistakes()
    mistakes = {f"line {mistake.line}": mistake.message for mistake in found.mistakes}
    return dg.MaterializeResult(
        metadata={ROW_COUNT: len(found.pairs)},
        check_results=[dg.AssetCheckResult(passed=not mistakes, metadata=mistakes)],
    )


def _model_asset(name: str, key: str, description: str) -> dg.AssetsDefinition:
    @dg.asset(
        name=key,
        description=description,
        group_name="models",
        kinds={"mlflow"},
        deps=[watchlist, "cooccurrence"],
    )
    def model(context: dg.AssetExecutionContext, home: HomeParam, run: RunSettings) -> dg.MaterializeResult:
        tags, force = {"dagster_run_id": context.run.run_id}, run.retrain == "always"
        outcome = train_if_stale(home, name, run.as_of, run.oldest_model(home), tags, force=force)
        champion = home.store.state().line(line_name(run.as_of)).champions.get(name)
        metadata = {
            "trained": outcome is not None,
            "champion": champion and champion.version,
            "as_of": run.as_of,
        }
        if outcome:
            url = dg.MetadataValue.url(home.registry.run_url(outcome.run_id, home.settings.mlflow_ui))
            metadata |= {
                "version": outcome.version,
                "verdict": outcome.reason,
                "mlflow_run": url,
                **outcome.metrics,
            }
        return dg.MaterializeResult(metadata=metadata)

    return model


MODEL_ASSETS = {name: _model_asset(name, *details) for name, details in _MODELS.items()}
