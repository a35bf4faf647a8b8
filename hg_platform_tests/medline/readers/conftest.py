import pytest

from hg_platform.medline.readers import collector
from hg_platform.sources import text


@pytest.fixture
def small_runs(monkeypatch):
    """A file of a few records is read in several runs and batches, as a large one is."""
    monkeypatch.setattr(text, "BLOCK_BYTES", 256)
    monkeypatch.setattr(collector, "BATCH_RECORDS", 4)
