"""The store's copies of the champions. Reading them needs no MLflow."""

from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from hg_platform.dictionaries.codes import Codes, to_uis
from hg_platform.rankers import model_class
from hg_platform.rankers.interface import Model, TrainingData
from hg_platform.settings.models import ModelSettings
from hg_platform.storage.manifest import Champion, Line, State, digest
from hg_platform.storage.store import Store


def load_champion(store: Store, name: str, champion: Champion) -> Model:
    with TemporaryDirectory() as folder:
        for file_name, ref in champion.files.items():
            Path(folder, Path(file_name).name).write_bytes(store.read(ref))
        return model_class(name).load(Path(folder))


def why_stale(
    state: State, line: str, name: str, data: TrainingData, max_age: timedelta | None, now: datetime
) -> str | None:
    """Why the model should be trained now, if it should.

    This goes by the latest attempt, promoted or not: the same input would only give the same model again.
    """
    models = state.line(line)
    training = models.trainings.get(name)
    if training is None:
        return "it has no training on record"
    has_new_data = training.snapshot != state.literature.snapshot
    if name not in models.champions and (training.promoted or has_new_data):
        return "it is missing"
    if lacking := sorted(set(to_uis(monitored_with_literature(data))) - set(training.concepts)):
        others = f" and {len(lacking) - 1} more" if len(lacking) > 1 else ""
        return f"it lacks {data.dictionary.name_of(lacking[0])}{others}"
    if training.settings != settings_digest(data.settings, name):
        return "its settings changed"
    if max_age is not None and has_new_data and now - training.at > max_age:
        return f"it was trained on {training.at:%Y-%m-%d}, and there is new data"
    return None


def monitored_with_literature(data: TrainingData) -> Codes:
    monitored = data.monitored
    return monitored[data.corpus.totals_of(monitored) > 0]


def own_settings(settings: ModelSettings, name: str) -> dict[str, object]:
    return {"seed": settings.seed, **getattr(settings, name).model_dump(mode="json")}


def settings_digest(settings: ModelSettings, name: str) -> str:
    return digest(own_settings(settings, name))


def with_line(state: State, line: str, models: Line) -> State:
    return state.but(lines={**state.lines, line: models})


def with_champion(state: State, line: str, name: str, champion: Champion) -> State:
    models = state.line(line)
    return with_line(state, line, models.but(champions={**models.champions, name: champion}))
