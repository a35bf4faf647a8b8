"""Rankers of bridges, behind one interface. Each is imported only when it is asked for."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hg_platform.rankers.interface import Model, Ranker

MODELS = {
    "default": "hg_platform.rankers.default.model:DefaultRanker",
    "set_gnn": "hg_platform.rankers.set_gnn.model:SetGnn",
    "interhg": "hg_platform.rankers.interhg.model:InterHg",
}
RANKERS = MODELS | {}


def ranker_class(name: str) -> type["Ranker"]:
    return resolve_name(RANKERS[name])


def model_class(name: str) -> type["Model"]:
    return resolve_name(MODELS[name])
