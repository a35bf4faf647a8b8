"""Settings of the set GNN and InterHG."""

from hg_platform.settings.base import Section


class SetGnnSettings(Section):
    pass


class InterHgSettings(Section):
    pass
