"""What assets are given: the home, and the settings of one run."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from datetime import timedelta
from typing import Literal

import dagster as dg
from pydantic import Field

from hg_platform.home import Home
from hg_platform.ingest import Intake
from hg_platform.orchestration.liveness import heartbeat

HomeParam = dg.ResourceParam[Home]


def home_resource(open_home: Callable[[], Home]) -> dg.ResourceDefinition:
    """Every run holds the home from start to end, so this is also where it shows that it lives."""

    @dg.resource(description="The settings, and the store, sources and registry that they name.")
    def home(context: dg.InitResourceContext) -> Iterator[Home]:
        opened, instance, run = open_home(), context.instance, context.run
        silence = opened.settings.operation.silence_seconds
        with heartbeat(instance, run.run_id, silence) if instance and run else nullcontext():
            yield opened

    return home


class RunSettings(dg.ConfigurableResource):
    """The settings of one run, as the Launchpad shows them."""

    as_of: int | None = Field(default=None, description="Use only articles published in or before this year.")
    retrain: Literal["when_due", "with_new_data", "when_unusable", "always"] = Field(
        default="when_due", description="When a model that still covers the watchlist is trained again."
    )
    accept_drop: bool = Field(default=False, description="Publish although the counts fell sharply.")
    stop_at_mistakes: bool = Field(
        default=False, description="Fail on a mistyped watchlist row, and publish nothing."
    )
    first_pair: list[str] = Field(
        default=[], description="A and C, to start a watchlist where there is none."
    )
    forget: list[str] = Field(default=[], description="MEDLINE files whose records are to be removed.")
    switch_source: bool = Field(
        default=False, description="The MEDLINE source has moved to the address now set."
    )

    def intake(self, home: Home) -> Intake:
        return Intake(home, switch_source=self.switch_source, forget=self.forget)

    def oldest_model(self, home: Home) -> timedelta | None:
        """The age past which new data calls for training."""
        due = timedelta(days=home.settings.operation.retrain_days)
        return {"when_due": due, "with_new_data": timedelta(0)}.get(self.retrain)
