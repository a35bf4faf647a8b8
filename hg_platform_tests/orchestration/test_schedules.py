import pytest

from hg_platform.errors import ServiceError
from hg_platform_tests.installation import A, B, C, new_articles
from hg_platform_tests.orchestration.inbox import TOKEN

RETRAIN = "retrain_interhg_schedule"


@pytest.mark.slow
def test_models_follow_their_schedule_and_releases_follow_the_champion(site, daemon, monkeypatch, setting):
    def versions():
        return len(site.home().registry.versions("interhg"))

    assert daemon.tick(RETRAIN) == []  # Postponed, and then made up for by the first release's training.
    assert daemon.settle() == ["parse", "ingest", "publish"]
    assert set(site.latest().manifest.inputs.models) == {"default", "set_gnn", "interhg"}
    assert daemon.tick(RETRAIN) == []

    site.add_update(new_articles(900_001, 3, A, B))
    assert daemon.settle() == ["parse", "ingest", "publish"]
    assert versions() == 1
    with monkeypatch.context() as patch:
        patch.setenv("HG_MLFLOW_URI", f"sqlite:///{site.watchlist}/mlflow.db")
        assert daemon.tick(RETRAIN) == ["retrain_interhg!"]
        assert daemon.settle() == ["retrain_interhg!"]
    assert daemon.troubles()[0].startswith("The last retrain_interhg run failed. MLflow at")
    setting(retry_seconds=1e-9)
    assert daemon.tick("missed_schedules") == ["retrain_interhg"]
    assert daemon.tick(RETRAIN) == []
    setting(retry_seconds=3600)

    site.add_update(new_articles(900_011, 3, B, C))
    assert daemon.tick(RETRAIN) == []
    assert [job for job in daemon.settle() if job != "publish"] == ["parse", "ingest", "retrain_interhg"]
    assert (versions(), daemon.troubles()) == (3, [])

    registry, reigning = site.home().registry, site.latest().manifest.inputs.models["interhg"].version
    other = next(version for version in registry.versions("interhg") if version.number != reigning)
    registry.set_alias("interhg", "champion", other)
    assert daemon.settle() == ["publish"]
    assert site.latest().manifest.inputs.models["interhg"].version == other.number


@pytest.mark.slow
@pytest.mark.usefixtures("untrained")
def test_the_digest_tells_each_change_once_even_after_a_failure(site, daemon, inbox):
    assert daemon.tick("digest_schedule") == []
    daemon.settle()
    site.add_update(new_articles(900_001, 3, A, C))
    daemon.settle()

    inbox.status = 500
    assert daemon.tick("digest_schedule") == ["digest!"]
    daemon.tick("failed_runs")
    assert daemon.troubles() == [
        "The last digest run failed. The webhook answered 500. Check operation.webhook."
    ]
    inbox.status = 200
    assert daemon.settle() == ["digest"]
    assert daemon.tick("digest_schedule") == ["digest"]

    first, second = inbox.messages
    assert f"{A.name} and {C.name}, first direct link (new literature)" in first["text"]
    assert (first["changes"][0]["articles"], first["release"]) == (3, site.latest().manifest.release)
    assert (second["count"], second["since"]) == (0, first["release"])


@pytest.mark.slow
@pytest.mark.usefixtures("untrained")
def test_stale_data_is_told_once_and_only_when_the_webhook_has_taken_it(daemon, inbox, setting):
    daemon.settle()
    setting(stale_days=1e-9)
    inbox.status = 503
    with pytest.raises(ServiceError, match="answered 503"):
        daemon.tick("alerts")
    inbox.status = 200
    daemon.settle()
    daemon.settle()
    (message,) = inbox.messages
    assert message["troubles"][0].startswith("The data is stale")


@pytest.mark.slow
@pytest.mark.usefixtures("untrained")
def test_a_webhook_that_is_down_keeps_its_address_secret(daemon, inbox):
    daemon.settle()
    inbox.shutdown()
    inbox.server_close()
    assert daemon.tick("digest_schedule") == ["digest!"]
    run = daemon.instance.get_runs(limit=1)[0]
    logged = f"{run} {daemon.instance.all_logs(run.run_id)}"
    assert "could not be reached (ConnectionError)" in logged
    assert TOKEN not in logged
