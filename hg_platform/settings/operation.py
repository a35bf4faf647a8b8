"""How the platform runs unattended."""

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr

from hg_platform.settings.base import Section


class OperationSettings(Section):
    automation: bool = False
    """Whether sensors and schedules start switched on."""
    retrain_days: PositiveFloat = 7
    stale_days: PositiveFloat = 7
    """A mirror that has brought nothing new for this long is in trouble."""
    largest_drop: float = Field(0.1, gt=0, le=1)
    """The share of counted articles that may vanish between releases before publication is held."""
    files_per_run: PositiveInt = 250
    webhook: SecretStr | None = None
