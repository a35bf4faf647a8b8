import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from hg_platform.dictionaries.building import build_dictionary
from hg_platform.dictionaries.codes import to_codes, to_uis
from hg_platform.dictionaries.dictionary import load_dictionary
from hg_platform.rankers.interhg.definitions import define_types
from hg_platform.rankers.interhg.model import InterHg
from hg_platform.sample import Concept, write_mesh
from hg_platform_tests.rankers.small_corpora import with_articles
from hg_platform_tests.sample_training import sample_data, with_settings


def test_def_has_what_the_real_definitions_mention_and_a_sample_of_members(data, store, tmp_path):
    concepts = [
        Concept("D000001", "Physicians", entry_terms=["Patient"]),
        Concept("D000002", "World Health Organization", entry_terms=["WHO"]),
        Concept("D000003", "Amino Acids"),
        *(Concept(f"D00001{number}", f"Bird {number}", semantic_types=["T012"]) for number in range(5)),
    ]
    write_mesh(tmp_path / "mesh", 2024, concepts)
    shutil.copy(data / "mesh/SRDEF", tmp_path / "mesh")
    dictionary = load_dictionary(store, build_dictionary(store, str(tmp_path / "mesh"), None))
    found = define_types(dictionary, to_codes(concept.ui for concept in concepts), 3, 0)
    defs = {number: set(places) - {-1} for number, places in zip(found.numbers, found.places, strict=True)}
    assert dictionary.semantic_types["definition"].str.contains(r"\bwho\b").any()
    assert not (found.places == 1).any()
    assert defs[116] == {2}
    assert defs[184] == {0}
    assert len(defs[12]) == 3
    assert defs[12] < {3, 4, 5, 6, 7}
    assert found.carriers.tolist() == [5 * (number == 12) for number in found.numbers]


@pytest.mark.parametrize("changes", [{}, {"recipe": "paper"}, {"variant": "tensor", "triples": 30}], ids=str)
def test_each_known_concept_is_explained_by_six_types_and_most_by_their_own(changes):
    data = with_settings(sample_data(), interhg={"width": 64, "steps": 60, **changes})
    model = InterHg.train(data)
    rows = model.explain(np.append(to_codes(["D999999"]), model.vocabulary))
    assert rows["concept"].to_list() == to_uis(model.vocabulary.repeat(6)).to_list()
    weights = rows["weight"].to_numpy().reshape(-1, 6)
    assert (np.diff(weights) <= 0).all()
    assert ((weights > 0) & (weights.sum(axis=1, keepdims=True) <= 1 + 1e-9)).all()
    own = rows.join(data.dictionary.concepts, on="concept").filter(
        pl.col("semantic_types").list.contains(pl.col("semantic_type"))
    )
    assert own["concept"].n_unique() > len(model.vocabulary) / 2
    assert model.history["loss"][-1] < model.history["loss"][0] / 2


def test_rare_concepts_are_left_out_and_untyped_ones_have_no_explanation():
    articles = {pmid: ["D999991", "D999992", *["D999993"] * (pmid > 1)] for pmid in range(1, 6)}
    model = InterHg.train(replace(with_articles(articles, alone=True), pairs=[]))
    assert to_uis(model.vocabulary).to_list() == ["D999991", "D999992"]
    rows = model.explain(model.vocabulary)
    assert rows.is_empty()
    assert rows.schema == {"concept": pl.String, "semantic_type": pl.String, "weight": pl.Float64}
