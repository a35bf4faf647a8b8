import shutil

import pytest

from hg_platform.errors import InputError
from hg_platform.registry.promotion import follow_aliases, lift_hold, promote, rollback, versions
from hg_platform_tests.registry.lab import NAME, Lab, diverged, scrambled


def follow(lab):
    return follow_aliases(lab.store, lab.registry, "main")


def listed(lab):
    return versions(lab.registry, lab.store.state(), "main")


def another_registry(lab, database, tmp_path):
    shutil.copy(database, tmp_path / "another.db")
    return Lab(lab.store, f"sqlite:///{tmp_path}/another.db", lab.artifacts)


def test_a_rollback_holds_until_it_is_lifted(lab):
    for _ in range(3):
        lab.train()
    assert rollback(*lab.slot).version == 2
    assert rollback(*lab.slot).version == 1
    with pytest.raises(InputError, match="no earlier champion"):
        rollback(*lab.slot)
    assert lab.why_stale() is None

    assert lab.train().reason == "Refused: a rollback holds version 1."
    lab.client.set_registered_model_alias(NAME, "champion", "4")
    assert follow(lab) == []
    assert lab.aliases == {"champion": 1, "challenger": 4}
    assert listed(lab)["held"].to_list() == [True, False, False, False]

    assert not lift_hold(*lab.slot).held
    assert lab.why_stale() is not None
    assert lab.train().promoted
    assert (lab.champion.version, lab.aliases["champion"]) == (5, 5)


def test_an_operator_overrules_the_gate_and_a_hold_but_not_divergence(lab):
    lab.train()
    good = lab.champion
    lab.train(damage=scrambled)
    rollback(*lab.slot, 1)
    assert promote(*lab.slot) == lab.champion
    assert (lab.champion.version, lab.champion.held, lab.aliases["champion"]) == (2, False, 2)
    assert lab.champion.files != good.files
    row = listed(lab).row(1, named=True)
    assert (row["aliases"], row["measure"]) == (["champion", "challenger"], "withheld_auc")
    assert row["value"] == pytest.approx(0.5, abs=0.1)
    assert "Refused: worse" in row["reason"]
    assert "Promoted by an operator" in row["reason"]

    lab.client.set_registered_model_alias(NAME, "champion", "1")
    assert (follow(lab), follow(lab)) == ([NAME], [])
    assert lab.champion.files == good.files

    lab.train(damage=diverged)
    with pytest.raises(InputError, match="Version 3 of interhg diverged"):
        promote(*lab.slot)
    lab.client.set_registered_model_alias(NAME, "champion", "3")
    assert (follow(lab), lab.aliases["champion"], lab.champion.version) == ([], 1, 1)
    lab.client.delete_registered_model_alias(NAME, "champion")
    assert (follow(lab), lab.aliases["champion"]) == ([], 1)


def test_a_lost_registry_does_not_confuse_the_store(lab, empty_database, tmp_path):
    lab.train()
    champion, fresh = lab.champion, another_registry(lab, empty_database, tmp_path)
    assert follow(fresh) == []
    outcome = fresh.train(damage=scrambled)
    assert (outcome.version, outcome.promoted) == (champion.version, False)
    assert (follow(fresh), fresh.champion, fresh.aliases) == ([], champion, {"challenger": 1})
    assert listed(fresh)["aliases"].to_list() == [["champion"], ["challenger"]]

    outcome = fresh.train()
    assert (fresh.champion.run_id, fresh.aliases["champion"]) == (outcome.run_id, 2)
    # The first registry is now what a restored backup would be.
    assert (follow(lab), lab.champion.run_id) == ([], outcome.run_id)


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        (promote, ["interhg"], "interhg has no challenger"),
        (promote, ["interhg", 7], "interhg has no version 7"),
        (rollback, ["gnn"], "There is no model 'gnn'"),
        (lift_hold, ["interhg"], "No rollback holds interhg"),
    ],
)
def test_mistakes_are_named(lab, action, arguments, message):
    with pytest.raises(InputError, match=message):
        action(lab.store, lab.registry, "main", *arguments)
