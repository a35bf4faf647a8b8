"""Sensors that start runs. Each compares what is with what should be, so a missed tick loses nothing."""

from collections.abc import Iterator

import dagster as dg

from hg_platform.errors import HgError
from hg_platform.home import Home
from hg_platform.orchestration.due import Work, batches, due_release, identity_of
from hg_platform.orchestration.history import WORK_TAG, failed_jobs, is_busy, may_try
from hg_platform.orchestration.jobs import INGESTING_JOBS, ingest_job, parse_job, publish_job
from hg_platform.orchestration.lookout import LOOKOUT
from hg_platform.orchestration.partitions import range_tags, register_files
from hg_platform.orchestration.resources import HomeParam, RunSettings
from hg_platform.sources import SourceFile
from hg_platform.storage.manifest import digest

REASON_TAG = "hg/reason"
BEHIND = dg.SkipReason("Ingest has not caught up with the source.")
PAUSED = dg.SkipReason("This work was tried a short while ago. It will be tried again after a pause.")

Verdict = list[dg.RunRequest] | dg.SkipReason


def new_medline_files(context: dg.SensorEvaluationContext, home: HomeParam) -> Verdict:
    """Parses new and changed files in batches, then applies them all in one ingest."""
    instance = context.instance
    if is_busy(instance, INGESTING_JOBS):
        return dg.SkipReason("An ingest is under way.")
    intake = LOOKOUT.look(instance, home)
    if isinstance(intake, HgError):
        # The run then fails by name, and so reaches `status` and the webhook.
        work = Work(["unreadable source"], digest(str(intake)))
    elif files := intake.to_parse():
        return list(_parse_requests(instance, home, files)) or PAUSED
    elif LOOKOUT.has_caught_up(instance, home):
        return dg.SkipReason("The store holds every file of the source.")
    else:
        state = home.store.state()
        work = Work(["files to apply"], identity_of(intake.wanted(), state.dictionary, state.forgotten))
    return requests_for(instance, home, ingest_job.name, work) or PAUSED


def new_release(context: dg.SensorEvaluationContext, home: HomeParam) -> Verdict:
    """Publishes after new literature, a new MeSH, a new champion or an edited watchlist."""
    instance = context.instance
    if is_busy(instance):
        return dg.SkipReason("Other runs are under way.")
    if not LOOKOUT.has_caught_up(instance, home):
        return BEHIND
    if not home.has_watchlist:
        return dg.SkipReason(f"There is no watchlist yet. Write one to {home.watchlist}.")
    work = due_release(home)
    if not work.reasons and publish_job.name not in failed_jobs(instance):
        return dg.SkipReason("The latest release is current.")
    # Age alone is for the schedules to act on.
    config = dg.RunConfig(resources={"run": RunSettings(retrain="when_unusable")})
    return requests_for(instance, home, publish_job.name, work, config=config) or PAUSED


def requests_for(
    instance: dg.DagsterInstance,
    home: Home,
    job: str,
    work: Work,
    tags: dict[str, str] | None = None,
    config: dg.RunConfig | None = None,
) -> list[dg.RunRequest]:
    """One request, or none while the work waits for its next attempt."""
    if not may_try(instance, job, work.identity, home.settings.operation.retry_seconds):
        return []
    about = {WORK_TAG: work.identity, REASON_TAG: ", ".join(work.reasons) or "retry"}
    return [dg.RunRequest(job_name=job, run_config=config, tags=about | (tags or {}))]


def _parse_requests(
    instance: dg.DagsterInstance, home: Home, files: list[SourceFile]
) -> Iterator[dg.RunRequest]:
    partitions = register_files(instance, [file.name for file in files])
    for batch in batches(files, partitions, home.settings.operation.files_per_run):
        work, span = Work(["new files"], identity_of(batch)), range_tags([file.name for file in batch])
        yield from requests_for(instance, home, parse_job.name, work, span)
