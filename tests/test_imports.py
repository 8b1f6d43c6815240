"""What import-linter cannot see: the libraries that a module loads at run time, and the use of attributes."""

import pkgutil
import re
import subprocess
import sys

import tkr_search
from tests.conftest import ROOT

WITH_TORCH = ("models", "knowledge", "reader", "answering", "labelling", "training", "__main__")


def test_the_other_packages_load_no_torch():
    every = [each.name for each in pkgutil.walk_packages(tkr_search.__path__, "tkr_search.")]
    light = [name for name in every if name.split(".")[1] not in WITH_TORCH]
    assert {"tkr_search.corpus", "tkr_search.indexing.pipeline"} <= set(light)
    code = f"import sys, {', '.join(light)}; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT).strip() == "False"


def test_no_front_end_reaches_the_store_behind_a_corpus():
    files = [
        file for name in ("commands", "web", "mcp") for file in (ROOT / "tkr_search" / name).glob("*.py")
    ]
    assert files and [file for file in files if re.search(r"\.store\b", file.read_text("utf-8"))] == []
