import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from hg_platform.registry.champions import settings_digest, why_stale
from hg_platform.storage.manifest import Champion, Line, State, Training
from hg_platform.watchlist import End, Pair, make_pair
from hg_platform_tests.sample_training import sample_data, with_settings

NOW, WEEK = datetime(2026, 3, 20, tzinfo=UTC), timedelta(days=7)
CURRENT = State().literature.snapshot


def stale(data=None, max_age=WEEK, champion=True, line="main", **changes):
    pair, settings = sample_data().pairs[0], settings_digest(sample_data().settings, "interhg")
    training = Training(
        at=NOW, snapshot=CURRENT, concepts=(pair.a.concept, pair.c.concept), settings=settings
    )
    champions = {"interhg": Champion(version=1, run_id="r", files={})} if champion else {}
    state = State(lines={"main": Line(champions=champions, trainings={"interhg": training.but(**changes)})})
    return why_stale(state, line, "interhg", data or sample_data(), max_age, NOW)


@pytest.mark.parametrize(
    ("situation", "reason"),
    [
        ({}, None),
        ({"line": "as-of-1984"}, "it has no training on record"),
        ({"champion": False}, "it is missing"),
        ({"champion": False, "promoted": False}, None),
        ({"champion": False, "promoted": False, "snapshot": "older"}, "it is missing"),
        ({"snapshot": "older"}, None),
        ({"at": NOW - 2 * WEEK}, None),
        ({"at": NOW - 2 * WEEK, "snapshot": "older"}, "it was trained on 2026-03-06, and there is new data"),
        ({"at": NOW - 2 * WEEK, "snapshot": "older", "max_age": None}, None),
    ],
)
def test_age_and_absence(situation, reason):
    assert stale(**situation) == reason


def test_a_new_concept_counts_only_if_it_has_literature():
    data = sample_data()
    absent = Pair(a=data.pairs[0].a, c=End(concept="D999999"))
    present = make_pair(data.dictionary, "Veloxetine", "Brindle Fever")
    assert stale(replace(data, pairs=[absent])) is None
    assert stale(replace(data, pairs=[present])) == "it lacks Brindle Fever"


def test_only_its_own_settings_count():
    assert stale(with_settings(sample_data(), set_gnn={"width": 8})) is None
    assert stale(with_settings(sample_data(), interhg={"width": 8})) == "its settings changed"
    assert stale(with_settings(sample_data(), seed=1)) == "its settings changed"


def test_champions_need_neither_mlflow_nor_torch():
    script = "import sys, hg_platform.registry.champions; print({'mlflow', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
