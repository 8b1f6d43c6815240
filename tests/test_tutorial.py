"""The manual's examples are run as they stand."""

import inspect
import re
import shlex

import pytest

from tests.conftest import EXAMPLES, ROOT
from tkr_search import Answerer, Corpus, analyze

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


def public_calls():
    members = [each for owner in (Corpus, Answerer) for each in inspect.getmembers(owner, inspect.isfunction)]
    methods = {name: each for name, each in members if name[0] != "_" and name not in INTERNAL}
    return methods | {each.__name__: each for each in (Corpus, Answerer, analyze)}


@pytest.mark.parametrize(("name", "call"), public_calls().items(), ids=public_calls())
def test_the_reference_has_every_call_with_its_real_signature(name, call):
    shown = dict(re.findall(r"`(\w+)\((.*?)\)`", (ROOT / "docs/python.md").read_text()))[name]
    stated = inspect.signature(eval(f"lambda {shown}: None")).parameters.values()
    real = [each for each in inspect.signature(call).parameters.values() if each.name != "self"]
    for at, each in enumerate(stated):
        same = [other for other in real if other.name == each.name]
        assert [(other.kind, other.default) for other in same] == [(each.kind, each.default)], each.name
        assert each.kind == each.KEYWORD_ONLY or real[at].name == each.name
