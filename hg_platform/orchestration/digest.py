"""The weekly message to the webhook."""

from datetime import UTC, datetime, timedelta

import dagster as dg

from hg_platform.maintenance.webhook import send_digest
from hg_platform.orchestration.resources import HomeParam

FIRST_PERIOD = timedelta(days=7)


@dg.op
def post_digest(context: dg.OpExecutionContext, home: HomeParam) -> None:
    """It begins where the last digest that arrived ended, so a week that failed is not lost."""
    sent = dg.RunsFilter(job_name=context.job_name, statuses=[dg.DagsterRunStatus.SUCCESS])
    starts = [record.start_time for record in context.instance.get_run_records(sent, limit=1)]
    since = (
        datetime.fromtimestamp(starts[0], UTC) if starts and starts[0] else datetime.now(UTC) - FIRST_PERIOD
    )
    context.log.info("Changes sent: %d.", send_digest(home, since))


@dg.job(name="digest", description="Send the news since the last digest to the webhook.")
def digest_job() -> None:
    post_digest()
