"""What each schedule decides when its time comes, and the sensor that makes up for a time that went wrong."""

from collections.abc import Callable

import dagster as dg

from hg_platform.home import Home
from hg_platform.orchestration.due import Work, has_new_data, last_training
from hg_platform.orchestration.history import failed_jobs, is_busy, last_run_id
from hg_platform.orchestration.jobs import RETRAIN_JOBS, dictionaries_job, digest_job
from hg_platform.orchestration.lookout import LOOKOUT
from hg_platform.orchestration.resources import HomeParam
from hg_platform.orchestration.sensors import Verdict, requests_for
from hg_platform.publishing.manifest import Shelf

SCHEDULED_JOBS = [*RETRAIN_JOBS.values(), dictionaries_job, digest_job]

Decision = dg.RunRequest | dg.SkipReason


def retraining(model: str) -> Callable[..., Decision]:
    job = RETRAIN_JOBS[model].name

    def retrain(context: dg.ScheduleEvaluationContext, home: HomeParam) -> Decision:
        """Trains a challenger, unless nothing is new."""
        instance = context.instance
        if is_busy(instance, [job]):
            return dg.SkipReason("The last training is still under way.")
        if not LOOKOUT.has_caught_up(instance, home):
            instance.daemon_cursor_storage.set_cursor_values(_postponement(home, model))
            return dg.SkipReason("Postponed until ingest has caught up with the source.")
        return dg.RunRequest() if has_new_data(home, model) else dg.SkipReason("Nothing is new.")

    return retrain


def refresh_dictionaries() -> Decision:
    """Looks for new MeSH and UMLS files, also in weeks that bring no MEDLINE."""
    return dg.RunRequest()


def weekly_digest(home: HomeParam) -> Decision:
    """Sends the net news to the webhook."""
    obstacle = _why_no_digest(home)
    return dg.SkipReason(obstacle) if obstacle else dg.RunRequest()


def missed_schedules(context: dg.SensorEvaluationContext, home: HomeParam) -> Verdict:
    """Starts scheduled work that failed or was postponed, so that it does not wait a week."""
    instance, failed = context.instance, failed_jobs(context.instance)
    owed = failed & {dictionaries_job.name, *([] if _why_no_digest(home) else [digest_job.name])}
    trainings = {
        job.name
        for model, job in RETRAIN_JOBS.items()
        if job.name in failed or (_is_postponed(instance, home, model) and has_new_data(home, model))
    }
    if trainings and LOOKOUT.has_caught_up(instance, home):
        owed |= trainings
    requests = []
    for job in sorted(job for job in owed if not is_busy(instance, [job])):
        work = Work(["missed schedule"], last_run_id(instance, job, dg.DagsterRunStatus.SUCCESS))
        requests += requests_for(instance, home, job, work)
    return requests or dg.SkipReason("No scheduled work can be made up now.")


def _why_no_digest(home: Home) -> str | None:
    if home.settings.operation.webhook is None:
        return "There is no webhook."
    return None if Shelf(home.store).pointer()[0] else "Nothing is published yet."


def _postponement(home: Home, model: str) -> dict[str, str]:
    """The mark names the model's last training, so the next one, whoever starts it, ends the postponement."""
    training = last_training(home, model)
    return {f"hg_platform/postponed/{model}": training.at.isoformat() if training else "never"}


def _is_postponed(instance: dg.DagsterInstance, home: Home, model: str) -> bool:
    mark = _postponement(home, model)
    return instance.daemon_cursor_storage.get_cursor_values(set(mark)) == mark
