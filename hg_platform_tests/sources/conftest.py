from types import SimpleNamespace

import pytest
from tenacity import nap

from hg_platform_tests.sources.web_server import serving


@pytest.fixture
def site():
    with serving() as site:
        yield site


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses between attempts, which are noted and not waited for."""
    noted = []
    monkeypatch.setattr(nap, "time", SimpleNamespace(sleep=noted.append))
    return noted
