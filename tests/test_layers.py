"""Data moves one way: a package imports only from those before it."""

import re

from tests.conftest import ROOT

ORDER = [
    "indexing",
    "tkr_search.evaluation",
    "tkr_search.models",
    "tkr_search.knowledge",
    "tkr_search.corpus",
    "tkr_search.reader",
    "tkr_search.answering",
    "tkr_search.classification",
    "tkr_search.training",
    "tkr_search.web",
    "tkr_search.commands",
]


def imports_of(package):
    path = ROOT / package.replace(".", "/")
    files = list(path.rglob("*.py")) or [path.with_suffix(".py")]
    return {
        name for file in files for name in re.findall(r"^\s*(?:from|import) ([\w.]+)", file.read_text(), re.M)
    }


def test_no_package_imports_a_later_one():
    for position, package in enumerate(ORDER):
        later = tuple(ORDER[position + 1 :])
        assert [name for name in imports_of(package) if name.startswith(later)] == [], package


def test_indexing_needs_no_model():
    assert not {name.split(".")[0] for name in imports_of("indexing")} & {
        "torch",
        "transformers",
        "tkr_search",
    }
