"""The code location that Dagster loads."""

from hg_platform.orchestration.location import definitions
from hg_platform.settings.loading import load_settings

defs = definitions(load_settings())
