import pytest

from hg_platform_tests.faults.scenarios import Scenario


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    return Scenario.first_run(tmp_path_factory.mktemp("first_run"))


@pytest.fixture(scope="session")
def later_run(tmp_path_factory):
    return Scenario.later_run(tmp_path_factory.mktemp("later_run"))
