"""What the content of a release depends on."""

from typing import Literal

from pydantic import PositiveInt

from hg_platform.settings.base import Section

ModelName = Literal["default", "set_gnn", "interhg"]


class ReleaseSettings(Section):
    rank_by: ModelName = "default"
    hypotheses: PositiveInt = 500
    """How many of each model's best candidates are published."""
    top_bridges: PositiveInt = 20
    """How many bridges get evidence and a history, and are watched for changes."""
    articles_per_leg: PositiveInt = 5
    direct_articles: PositiveInt = 200
    complex_hypotheses: PositiveInt = 10
    """How many sets of each size are published."""
