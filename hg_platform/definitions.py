"""The code location that Dagster loads."""

import dagster as dg

from hg_platform.orchestration.checks import CHECKS
from hg_platform.orchestration.jobs import ASSETS, JOBS
from hg_platform.orchestration.resources import RunSettings, home_from_environment

defs = dg.Definitions(
    assets=ASSETS,
    asset_checks=CHECKS,
    jobs=JOBS,
    resources={"home": home_from_environment, "run": RunSettings()},
    executor=dg.in_process_executor,
)
