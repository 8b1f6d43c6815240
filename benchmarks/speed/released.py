"""The released commit as a baseline. It runs on the libraries that are installed now."""

import subprocess
import sys
from functools import cache
from pathlib import Path

from benchmarks.processes import Measured, measure

COMMIT = "d0e287f"


@cache
def _checkout(scratch: Path) -> Path:
    (folder := scratch / COMMIT).mkdir()
    packed = subprocess.check_output(["git", "archive", COMMIT], cwd=Path(__file__).parents[2])
    subprocess.run(["tar", "-x", "-C", folder], input=packed, check=True)
    return folder


def store_beside(ours: Path) -> Path:
    """The release cannot open a store of today's format."""
    return ours.with_stem(COMMIT)


def tkr(scratch: Path, *arguments: object) -> Measured:
    return measure(sys.executable, _checkout(scratch) / "cli.py", *arguments)
