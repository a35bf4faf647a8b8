import shutil

import pytest

from hg_platform.registry.tracking import Registry
from hg_platform_tests.registry.lab import Lab


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """Migrating one takes seconds, and copying it none."""
    path = tmp_path_factory.mktemp("mlflow") / "mlflow.db"
    Registry(f"sqlite:///{path}", None).versions("any")
    return path


@pytest.fixture
def lab(store, tmp_path, empty_database):
    shutil.copy(empty_database, tmp_path / "mlflow.db")
    return Lab(store, f"sqlite:///{tmp_path}/mlflow.db", (tmp_path / "artifacts").as_uri())
