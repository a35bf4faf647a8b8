"""Fixtures for the real data and the real S3 server."""

import os
import uuid
from pathlib import Path

import pytest

from hg_platform.storage.store import Store
from hg_platform_tests.services import S3_ENVIRONMENT, seaweedfs, unavailable

os.environ.update(S3_ENVIRONMENT, MLFLOW_DISABLE_TELEMETRY="true")
for name in [name for name in os.environ if name.startswith("HG_") and name != "HG_TEST_DATA"]:
    del os.environ[name]


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("HG_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        unavailable("the real MEDLINE and MeSH files are absent; set HG_TEST_DATA")
    return folder.resolve()


@pytest.fixture(scope="module")
def s3_server(tmp_path_factory):
    """Short-lived, since an idle SeaweedFS sometimes falls into a loop that takes a whole core."""
    with seaweedfs(tmp_path_factory.mktemp("seaweedfs")) as endpoint, pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", endpoint)
        yield endpoint


@pytest.fixture
def s3_address(s3_server):
    """An empty prefix in a real bucket."""
    return f"s3://tests/{uuid.uuid4().hex}"


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path / "store"), tmp_path / "cache")


@pytest.fixture(params=["folder", "s3"])
def any_store(request, tmp_path):
    address = request.getfixturevalue("s3_address") if request.param == "s3" else str(tmp_path / "store")
    return Store(address, tmp_path / "cache")


@pytest.fixture
def site(tmp_path):
    """A home whose sources are a copy of the sample, with nothing ingested yet."""
    from hg_platform_tests.installation import Installation

    return Installation(tmp_path)
