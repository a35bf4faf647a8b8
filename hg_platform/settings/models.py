"""What training depends on."""

from hg_platform.settings.base import Section
from hg_platform.settings.default_ranker import DefaultRankerSettings
from hg_platform.settings.neural import InterHgSettings, SetGnnSettings


class ModelSettings(Section):
    seed: int = 0
    default: DefaultRankerSettings = DefaultRankerSettings()
    set_gnn: SetGnnSettings = SetGnnSettings()
    interhg: InterHgSettings = InterHgSettings()
