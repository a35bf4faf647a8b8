from functools import cache
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hg_platform.cooccurrence.candidates import Candidates
from hg_platform.dictionaries.codes import to_codes, to_uis
from hg_platform.rankers.set_gnn.model import SetGnn
from hg_platform.watchlist import End, Pair
from hg_platform_tests.sample_training import sample_data, with_settings

UNSEEN = to_codes(["D999999"])


@cache
def trained(**changes):
    return SetGnn.train(with_settings(sample_data(), set_gnn=changes))


def candidates_of(pair=None):
    data = sample_data()
    return Candidates.of(data.corpus, data.dictionary, pair or data.pairs[0])


def test_its_vocabulary_is_that_of_the_monitored_literatures():
    data = sample_data()
    assert_array_equal(trained().vocabulary, np.union1d(candidates_of().bridges, data.monitored))


def test_the_papers_recipe_stops_when_the_loss_first_falls_below_the_target():
    settings = {"recipe": "paper", "learning_rate": 0.01, "max_epochs": 10}
    capped = trained(**settings, target_loss=0).history["loss"]
    target = (capped[0] + capped[-1]) / 2
    stopped = trained(**settings, target_loss=target).history["loss"]
    assert len(capped) == 10
    assert stopped == capped[: len(stopped)]
    assert stopped[-1] < target <= min(stopped[:-1])


def test_a_hypothesis_is_a_set():
    a, b, c, d = trained().vocabulary[:4]
    sets = [[a, b, c], [a, b, c, d], [c, b, a, a], [a, b, *UNSEEN], []]
    scores = trained().score_sets([np.array(concepts, np.int32) for concepts in sets])
    assert scores[0] == scores[2] != scores[1]
    assert np.isnan(scores).tolist() == [False, False, False, True, True]
    a, b, c, d = to_uis(trained().vocabulary[:4])
    rows = pl.DataFrame({"concept_a": a, "concept_c": c, "bridge": [b, f"{d}|{b}"]})
    assert_allclose(trained().predict(rows), scores[:2], rtol=1e-5)


def test_a_wide_beam_finds_what_trying_every_set_finds():
    model, candidates = trained(beam_width=30), candidates_of()
    eligible, expected = candidates.bridges[:8], []
    for size in (2, 3):
        sets = list(combinations(eligible, size))
        scores = model.score_sets([np.append(sample_data().monitored, bridges) for bridges in sets])
        expected += sorted(zip(scores, sets, strict=True), reverse=True)[:4]
    expected.sort(reverse=True)
    found = model.complex_hypotheses(candidates, np.append(eligible, UNSEEN), 4)
    assert [tuple(bridges) for bridges, _ in found] == [bridges for _, bridges in expected]
    assert [score for _, score in found] == pytest.approx([score for score, _ in expected], rel=1e-5)


@pytest.mark.parametrize(("eligible", "sets"), [(0, 0), (1, 0), (2, 1), (3, 4)])
def test_few_eligible_bridges_make_few_sets(eligible, sets):
    candidates = candidates_of()
    assert len(trained().complex_hypotheses(candidates, candidates.bridges[:eligible], 5)) == sets


def test_an_unseen_end_has_no_complex_hypotheses():
    candidates = candidates_of(Pair(a=sample_data().pairs[0].a, c=End(concept="D999999")))
    assert trained().complex_hypotheses(candidates, candidates.bridges, 5) == []
