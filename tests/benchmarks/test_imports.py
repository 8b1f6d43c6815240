import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
NEEDS_A_RIVAL_INSTALLED = {"bertopic_topics"}
MODULES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for folder in ("benchmarks", "scripts")
    for path in sorted((ROOT / folder).rglob("*.py"))
    if path.stem not in NEEDS_A_RIVAL_INSTALLED
]


@pytest.mark.parametrize("name", MODULES)
def test_it_imports_and_says_what_it_is_for(name):
    assert importlib.import_module(name).__doc__
