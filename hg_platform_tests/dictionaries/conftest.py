import pytest

from hg_platform_tests.dictionaries.small_mesh import Years, small_dictionary


@pytest.fixture(scope="session")
def mesh(tmp_path_factory):
    return small_dictionary(tmp_path_factory.mktemp("mesh"))


@pytest.fixture
def years(tmp_path):
    return Years(tmp_path)
