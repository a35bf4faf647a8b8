"""Dagster's own databases: created whole, and named when they fail."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import dagster as dg
from sqlalchemy.exc import DBAPIError

from hg_platform.errors import ServiceError

_SQLITE_FOLDERS = ("history", "schedules")


def create_databases(folder: Path) -> None:
    """Dagster creates them table by table, and takes what a killed process left for an old schema."""
    with explained(folder), TemporaryDirectory(dir=folder, prefix=".draft-") as draft:
        dg.DagsterInstance.local_temp(draft, overrides={"telemetry": {"enabled": False}}).dispose()
        for name in _SQLITE_FOLDERS:
            if not (folder / name).exists():
                Path(draft, name).rename(folder / name)


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        cause = " ".join(str(getattr(error, "orig", error)).split())
        raise ServiceError(f"Dagster cannot record the run (its home is {folder}): {cause}.") from None
