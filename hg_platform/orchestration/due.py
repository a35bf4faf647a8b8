"""What work the sources, the store and the registry call for. Nothing here knows of Dagster, or writes."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from hg_platform.errors import InputError, ServiceError
from hg_platform.home import Home
from hg_platform.publishing.inputs import current_inputs
from hg_platform.publishing.manifest import Shelf
from hg_platform.publishing.snapshot import Snapshot
from hg_platform.rankers import MODELS
from hg_platform.registry.champions import settings_digest
from hg_platform.sources import SourceFile
from hg_platform.storage.faults import PUBLICATION, current_faults
from hg_platform.storage.manifest import Line, Training, digest, line_name

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Work:
    reasons: list[str]
    """Why it is due. Empty if it is not."""
    identity: str
    """Changes whenever another attempt could end differently for a reason other than luck."""


def batches(files: Sequence[SourceFile], partitions: Sequence[str], size: int) -> list[list[SourceFile]]:
    """The files in groups that each span at most `size` neighbouring partitions."""
    place = {name: number for number, name in enumerate(partitions)}
    ordered = sorted(files, key=lambda file: place[file.name])
    first = place[ordered[0].name] if ordered else 0
    return [list(batch) for _, batch in groupby(ordered, lambda file: (place[file.name] - first) // size)]


def identity_of(files: Sequence[SourceFile], *more: object) -> str:
    return digest([(file.name, file.fingerprint) for file in files], *more)


def due_release(home: Home) -> Work:
    previous, state = Shelf(home.store).latest(), home.store.state()
    try:
        inputs = current_inputs(home, Snapshot.of_state(home.store, state))
    except InputError as error:
        # The run then fails by name, and so reaches `status` and the webhook.
        return Work(["watchlist"], digest(str(error)))
    reasons = inputs.differences(previous.inputs) if previous else ["first release"]
    line = state.line(line_name(None))
    moved, untrained = _moved_aliases(home, line), _untrained(home, line)
    reasons += [f"alias of {name}" for name in moved] + [f"training of {name}" for name in untrained]
    if PUBLICATION in current_faults(home.store):
        reasons.append("held publication")
    limit = home.settings.operation.largest_drop
    return Work(reasons, digest(inputs.model_dump(), previous and previous.release, moved, untrained, limit))


def has_new_data(home: Home, model: str) -> bool:
    """Since the model's last training. Its first one belongs to the first release."""
    training = last_training(home, model)
    return training is not None and training.snapshot != home.store.state().literature.snapshot


def last_training(home: Home, model: str) -> Training | None:
    return home.store.state().line(line_name(None)).trainings.get(model)


def _untrained(home: Home, line: Line) -> dict[str, str]:
    """The models not trained with these settings. Any other cause to train shows in the inputs."""
    wanted = {name: settings_digest(home.settings.models, name) for name in MODELS}
    trained = {name: training.settings for name, training in line.trainings.items()}
    return {name: settings for name, settings in wanted.items() if trained.get(name) != settings}


def _moved_aliases(home: Home, line: Line) -> dict[str, str]:
    """The runs that `champion` names in MLflow, where the store holds another."""
    from hg_platform.registry.tracking import CHAMPION

    try:
        aliased = {name: home.registry.aliases(name).get(CHAMPION) for name in line.champions}
    except ServiceError as error:
        log.warning("Promotions in MLflow go unseen for now. %s", error)
        return {}
    return {
        name: at.run_id for name, at in aliased.items() if at and at.run_id != line.champions[name].run_id
    }
