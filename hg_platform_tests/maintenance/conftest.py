import pytest

from hg_platform_tests.installation import Installation
from hg_platform_tests.maintenance.damage import copy_of, with_three_releases


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    return with_three_releases(Installation(tmp_path_factory.mktemp("original")))


@pytest.fixture
def published(original, tmp_path):
    """A home with three releases. Its sources are shared, and so not to be changed."""
    return copy_of(original, tmp_path)
