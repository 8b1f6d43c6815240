"""Work that stays in a folder, so that a long benchmark can be killed and given again."""

import json
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.processes import tkr
from tkr_search.models.saved import MANIFEST

T = TypeVar("T")


def cached(path: Path, make: Callable[[], T]) -> T:
    """The value pickled at `path`, which is made and saved first if need be."""
    if not path.exists():
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(make()))
        unfinished.replace(path)
    return pickle.loads(path.read_bytes())


def train_once(folder: Path, steps: int, *command: object) -> dict[str, Any]:
    """Runs or resumes a training command unless `folder` holds its model, and gives the run's record."""
    manifest = folder / MANIFEST
    if not manifest.exists():
        tkr(*command, "--max-steps", steps, "-o", folder, "--checkpoint-every", 100, "--overwrite")
    record = json.loads(manifest.read_bytes())["training"]
    if record["steps"] != steps:
        sys.exit(f"{folder} was trained for {record['steps']} steps, not {steps}; give another folder.")
    return record
