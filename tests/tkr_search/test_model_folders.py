"""No setting puts a model in the working folder unasked."""

import subprocess
import sys

import pytest

from tests.conftest import EXAMPLES, ROOT

WHERE = """
import tkr_search
from huggingface_hub import constants
from tkr_search.models.cache import cache_folder
print(constants.HF_HUB_CACHE, constants.HF_XET_CACHE, cache_folder(), sep="\\n")
"""
VARIABLES = "TKR_CACHE XDG_CACHE_HOME HF_HOME HF_HUB_CACHE HUGGINGFACE_HUB_CACHE HF_XET_CACHE".split()
NO_ACCOUNT = "import pwd; pwd.getpwuid = {}.__getitem__"


def caches(folder, before="", **environment):
    """The hub's two caches and ours, as a process with only that environment has them; and its warnings."""
    done = subprocess.run(
        [sys.executable, "-c", before + WHERE],
        cwd=folder,
        env=environment | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=True,
    )
    hub, xet, ours = done.stdout.splitlines()
    return [hub, xet, ours.partition("/tkr-search/")[0]], done.stderr


def defaults(cache):
    return [f"{cache}/huggingface/hub", f"{cache}/huggingface/xet", cache]


@pytest.mark.parametrize("value", ["", "models", "~no-such-user/models", "$UNSET/models"])
def test_a_cache_path_that_is_not_absolute_is_ignored(tmp_path, value):
    found, warnings = caches(tmp_path, HOME="/home/ada", **dict.fromkeys(VARIABLES, value))
    assert found == defaults("/home/ada/.cache")
    assert [name for name in VARIABLES if f"{name} is ignored" in warnings] == (VARIABLES if value else [])


def test_a_cache_path_that_no_shell_expanded_is_expanded(tmp_path):
    given = {"HF_HOME": "~/hf", "HF_XET_CACHE": "~/xet", "TKR_CACHE": "${HOME}/own/tkr-search"}
    assert caches(tmp_path, HOME="/home/ada", **given) == (
        ["/home/ada/hf/hub", "/home/ada/xet", "/home/ada/own"],
        "",
    )


@pytest.mark.parametrize("home", [{}, {"HOME": ""}, {"HOME": "."}])
def test_a_user_without_a_home_gets_no_cache_in_the_working_folder(tmp_path, home):
    assert caches(tmp_path, NO_ACCOUNT, **home)[0] == defaults("/.cache")


@pytest.mark.parametrize(
    "command", ["train reader", "train extractor", "train classifier", "train tagger", "pretrain"]
)
@pytest.mark.parametrize("output", [[], ["-o", ""], ["-o", "~no-such-user/model"]])
def test_training_needs_a_folder_for_its_model(tkr, tmp_path, command, output):
    run = tkr(*command.split(), EXAMPLES / "questions.jsonl", *output)
    assert run.status == 2 and "--output" in run.err and not any(tmp_path.iterdir())


def test_a_tilde_in_the_output_means_the_home_folder(tkr, tmp_path, monkeypatch):
    (model := tmp_path / "home" / "model").mkdir(parents=True)
    (model / "tkr.json").touch()
    monkeypatch.setenv("HOME", str(model.parent))
    assert (
        f"{model} holds a model already" in tkr("train", "tagger", "absent.conll", "--output=~/model").error
    )
