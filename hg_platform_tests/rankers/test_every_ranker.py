"""What every ranker must do. A ranker joins by its line in RANKERS."""

import sys
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from hg_platform.cooccurrence.candidates import Candidates
from hg_platform.cooccurrence.corpus import Corpus
from hg_platform.errors import InputError
from hg_platform.evaluation.papers import set_gnn_paper
from hg_platform.evaluation.protocol import Experiment
from hg_platform.rankers import MODELS, RANKERS, model_class, ranker_class
from hg_platform.watchlist import End, Pair
from hg_platform_tests.rankers.small_encoder import small_encoder
from hg_platform_tests.sample_training import sample_citations, sample_data, with_settings

CUTOFF = 2018
ABSENT = "D999999"


@pytest.fixture(
    params=[pytest.param(name, marks=[pytest.mark.slow] * (name == "text_encoder")) for name in RANKERS]
)
def name(request):
    return request.param


def data_for(name):
    encoder = {"text_encoder": small_encoder()} if name == "text_encoder" else {}
    return with_settings(sample_data(), baselines=encoder)


@cache
def trained(name):
    return ranker_class(name).train(data_for(name))


def candidates_of(data, pair=None):
    return Candidates.of(data.corpus, data.dictionary, pair or data.pairs[0])


def test_scores_tell_the_candidates_apart(name):
    candidates = candidates_of(sample_data())
    scores = trained(name).score(candidates)
    assert (scores.shape, scores.dtype) == ((len(candidates),), np.float64)
    assert not np.isinf(scores).any()
    assert np.isfinite(scores).mean() > 0.5
    assert np.nanmax(scores) > np.nanmin(scores)


def test_scoring_one_pair_leaves_the_next_unchanged(name):
    data = sample_data()
    first = trained(name).score(candidates_of(data)).copy()
    trained(name).score(candidates_of(data, Pair(a=data.pairs[0].c, c=data.pairs[0].a)))
    assert_array_equal(trained(name).score(candidates_of(data)), first)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_ends_without_literature_are_no_error(name):
    data = sample_data()
    one_sided = candidates_of(data, Pair(a=data.pairs[0].a, c=End(concept=ABSENT)))
    scores = trained(name).score(one_sided)
    assert scores.shape == (len(one_sided),)
    assert not np.isinf(scores).any()
    nothing = candidates_of(data, Pair(a=End(concept="D999998"), c=End(concept=ABSENT)))
    assert trained(name).score(nothing).shape == (0,)


@pytest.mark.parametrize("articles", [0, 3])
def test_a_tiny_corpus_is_no_error(name, articles):
    data = data_for(name)
    on_a = pl.col("descriptors").list.contains(data.pairs[0].a.concept)
    data = replace(data, corpus=Corpus.from_citations(sample_citations().filter(on_a).head(articles)))
    candidates = candidates_of(data)
    assert ranker_class(name).train(data).score(candidates).shape == (len(candidates),)


def test_nothing_after_the_cutoff_changes_a_score(name, monkeypatch):
    """This also shows that training is repeatable."""
    data, citations, later = data_for(name), sample_citations(), pl.col("year") > CUTOFF
    another_future = citations.filter(~later | (pl.col("pmid") % 3 > 0)).with_columns(
        descriptors=pl.when(later)
        .then(pl.concat_list("descriptors", pl.lit(ABSENT), pl.lit(data.pairs[0].a.concept)).list.unique())
        .otherwise("descriptors")
    )
    scored, score = [], ranker_class(name).score

    def recorded(ranker, candidates):
        scored.append((candidates.bridges, score(ranker, candidates)))
        return scored[-1][1]

    monkeypatch.setattr(ranker_class(name), "score", recorded)
    found = [
        set_gnn_paper(
            Experiment(
                Corpus.from_citations(rows), data.dictionary, data.settings, [name], data.pairs, CUTOFF
            )
        )
        for rows in (citations, another_future)
    ]
    past_alone = replace(data, corpus=Corpus.from_citations(citations.filter(~later)))
    ranker_class(name).train(past_alone).score(candidates_of(past_alone))

    assert not found[0].equals(found[1])
    assert len(scored) == 3
    for bridges, scores in scored[:2]:
        assert_array_equal(bridges, scored[2][0])
        assert_array_equal(scores, scored[2][1])


@pytest.mark.parametrize("model", MODELS)
def test_a_saved_model_loads_as_it_was(model, tmp_path):
    data, original = sample_data(), trained(model)
    original.save(tmp_path)
    loaded = model_class(model).load(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} <= {".json", ".safetensors", ".txt"}
    assert loaded.is_finite()
    assert loaded.knows(data.monitored).all()
    assert_array_equal(loaded.score(candidates_of(data)), original.score(candidates_of(data)))
    assert_array_equal(loaded.predict(original.example_rows()), original.predict(original.example_rows()))
    assert_array_equal(loaded.judge(data).results, original.judge(data).results)


def test_the_text_encoder_names_its_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=r"\.\[encoder\]"):
        ranker_class("text_encoder").train(sample_data())
