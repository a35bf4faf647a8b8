"""Where the real MEDLINE and MeSH files are."""

import os
from pathlib import Path

DATA = Path(os.environ.get("HG_TEST_DATA", Path(__file__).parents[2] / "shared/data")).resolve()
