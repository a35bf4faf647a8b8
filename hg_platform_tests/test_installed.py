"""The package works outside the checkout."""

import os
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from hg_platform.sample import PLANTED

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_run_works_from_a_built_wheel(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT], check=True)
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        *tmp_path.glob("*.whl"),
    ]
    subprocess.run(install, check=True)
    # A plain path lends the dependencies, but not this checkout's editable install.
    packages = next(tmp_path.glob("venv/lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    printed = subprocess.check_output(
        [tmp_path / "venv/bin/hg-platform", "run"], cwd=tmp_path, env=environment, text=True
    )

    assert PLANTED[1] in printed.splitlines()[3]
    assert Path(printed.split("Report: ")[1].strip()).is_relative_to(tmp_path / "hg-data/sample")
