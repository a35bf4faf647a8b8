"""Settings of the default ranker."""

from pydantic import Field

from hg_platform.settings.base import Section


class DefaultRankerSettings(Section):
    links: int = Field(2000, ge=0, description="The most hidden links to learn from; 0 leaves the formula.")
    least_links: int = Field(100, ge=1, description="With fewer links than this, the formula stands alone.")
    article_budget: int = Field(
        100_000_000, ge=1, description="Take no more links once their ends have this many articles in all."
    )
    width: int = Field(16, ge=1, description="The hidden units of the correction.")
    steps: int = Field(150, ge=1, description="Full-batch steps of Adam.")
    learning_rate: float = Field(0.03, gt=0)
    penalty: float = Field(4.0, ge=0, description="How hard the correction is pulled towards zero.")
