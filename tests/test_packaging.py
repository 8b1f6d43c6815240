"""The package, installed away from the checkout, runs the README's Python example and the command."""

import json
import math
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.conftest import EXAMPLES, ROOT


@pytest.fixture
def run(tmp_path):
    """Runs Python in a user's folder, which has an indexing.py of its own."""
    (tmp_path / "indexing.py").write_text("raise SystemExit('the wrong indexing')")

    def python(*arguments, **environment):
        command = [sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return python


def test_the_wheel_runs_the_main_job(run, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    # Without the link tkr_search/indexing, as in a checkout on Windows.
    for folder in ("indexing", "tkr_search"):
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("indexing", "__pycache__")
        )
    files = {path.relative_to(source) for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    run("-m", "pip", "install", "--no-deps", "--target", site, source)
    assert [path.name for path in site.iterdir() if path.suffix != ".dist-info" and path.name != "bin"] == [
        "tkr_search"
    ]
    assert [
        file for file in files if not ((site / file).exists() or (site / "tkr_search" / file).exists())
    ] == []

    shutil.copytree(EXAMPLES, tmp_path / "examples")
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    where = "import tkr_search.indexing; print(tkr_search.indexing.__file__, tkr_search.__file__)"
    printed = run("-c", f"{example}\n{where}", PYTHONPATH=str(site))
    assert printed.count(str(site)) == 2
    assert "ferrydesk" in printed and "Ilsa Brandwick True" in printed and "\nRiver Tarrow\n" in printed

    def tkr(*arguments):
        return json.loads(
            run(site / "bin" / "tkr", *arguments, "--store", "own.db", "--json", PYTHONPATH=str(site))
        )

    assert tkr("index", "examples/posts.jsonl", "--workers", "1")["indexed"] == 161
    # A name of two words, not the hashtag's own. Eq. 2: 7 of 199 concepts, under 3 of 38 hashtags.
    assert tkr("concepts", "osselbyflood")["concepts"][1] == {
        "concept": "river tarrow",
        "score": pytest.approx(7 / 199 * math.log(38 / (3 + 1))),
        "count": 7,
        "pool_count": 3,
    }


@pytest.mark.parametrize("entry", [["-m", "tkr_search"], [ROOT / "cli.py"]], ids=["installed", "cli.py"])
def test_a_checkout_runs_beside_a_users_own_indexing_module(run, entry):
    assert "holds 161 posts" in run(*entry, "index", EXAMPLES / "posts.jsonl", "--workers", "1")
