"""Settings of the default ranker."""

from hg_platform.settings.base import Section


class DefaultRankerSettings(Section):
    pass
