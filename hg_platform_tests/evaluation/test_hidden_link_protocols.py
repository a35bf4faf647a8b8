from math import log2

import pytest

from hg_platform.evaluation.link_recovery import future_link_recovery, link_recovery
from hg_platform.evaluation.open_discovery import open_discovery
from hg_platform.evaluation.protocol import Experiment
from hg_platform.settings.models import ModelSettings
from hg_platform_tests.rankers.literatures import UIS, apart, corpus_of, dictionary, pair

# Past counts put g5 first and g7 second. The joint articles use g7 alone.
PAST = [*apart(padding=900), "drug g5", "drug g5", "drug g7"]
JOINT = ["drug disease g7"] * 4
SECOND_PLACE = [("past_counts", pair().pair_id, "ndcg_at_10", pytest.approx(1 / log2(3)))]
given_or_drawn = pytest.mark.parametrize("pairs", [[pair()], 5], ids=["given", "drawn"])


def run(protocol, past, future, pairs):
    experiment = Experiment(
        corpus_of(past, future), dictionary(), ModelSettings(), ["past_counts"], pairs, 2000
    )
    return protocol(experiment).rows()


@given_or_drawn
@pytest.mark.parametrize("protocol", [link_recovery, future_link_recovery])
def test_the_ranker_cannot_count_the_joint_articles(protocol, pairs):
    assert run(protocol, PAST, JOINT, pairs) == SECOND_PLACE


def test_only_the_time_sliced_form_hides_other_later_articles():
    future = JOINT + ["drug g7"] * 2
    assert run(future_link_recovery, PAST, future, [pair()]) == SECOND_PLACE
    assert run(link_recovery, PAST, future, [pair()])[0][-1] == 1


@given_or_drawn
def test_a_pair_joined_before_the_cutoff_is_no_future_link(pairs):
    assert run(future_link_recovery, [*PAST, "drug disease"], JOINT, pairs) == []


@pytest.mark.parametrize("pairs", [[pair("drug", "twin")], 5], ids=["given", "drawn"])
def test_open_discovery_tells_strong_paths_from_many_paths_and_from_popularity(pairs):
    past = ["drug g0"] * 30 + ["drug g1", "drug g2", "g1 g2 fever"] + ["g0 disease"] * 9 + ["padding"] * 99
    rows = run(open_discovery, past, ["drug disease", "drug g0", "padding", "padding"], pairs)
    assert {case for _, case, _, _ in rows} == {UIS["drug"]}
    assert {name: value for name, _, measure, value in rows if measure == "ndcg_at_10"} == pytest.approx(
        {"default": 1, "common_neighbours": 1 / log2(3), "popularity": 1 / log2(3)}
    )
    assert {value for _, _, measure, value in rows if measure == "precision_at_10"} == {1 / 3}
