import pytest

from hg_platform_tests.dictionaries.conftest import mesh  # noqa: F401


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "list.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return save
