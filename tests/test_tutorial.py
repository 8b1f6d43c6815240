"""The manual's examples are run as they stand."""

import inspect
import re
import shlex

import pytest

from tests.conftest import EXAMPLES, ROOT
from tkr_search import Answerer, Corpus

INTERNAL = {"select", "consider"}


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_each_command_prints_what_the_page_shows(page, tkr):
    steps = "".join(re.findall(r"(?s)```console\n(.*?)```", (ROOT / page).read_text())).split("$ tkr ")[1:]
    assert steps
    for command, *shown in map(str.splitlines, steps):
        run = tkr(*shlex.split(command, comments=True))
        printed = " ".join((run.out + run.err).split())
        assert run.status == 0, printed
        for part in (part for line in shown for part in line.split("...")):
            assert " ".join(part.split()) in printed, command


@pytest.mark.parametrize("owner", [Corpus, Answerer])
def test_the_reference_has_every_method_with_its_real_defaults(owner):
    calls = dict(re.findall(r"`(\w+)\((.*?)\)`", (ROOT / "docs/python.md").read_text()))
    methods = {name: each for name, each in inspect.getmembers(owner, inspect.isfunction) if name[0] != "_"}
    for name, method in (methods | {owner.__name__: owner}).items():
        if name not in INTERNAL:
            stated = inspect.signature(eval(f"lambda {calls[name]}: None")).parameters
            real = inspect.signature(method).parameters
            assert {key: each.default for key, each in stated.items()} == {
                key: real[key].default for key in stated
            }
