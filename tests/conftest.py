"""Fixtures for all tests. Every post written in a test is invented."""

import json
import logging
import os
import signal
import subprocess
import sys
import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from scripts.search_server import Cluster, missing_requirement
from tkr_search import Corpus
from tkr_search.indexing.text.spacy_rules import spacy_stop_words

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
for name in ("TKR_STORE", "TKR_CHAT_URL", "TKR_CHAT_MODEL", "TKR_CHAT_KEY"):
    os.environ.pop(name, None)
os.environ["TKR_SECOND_READER"] = "none"  # for commands; it takes seconds a question
os.environ.setdefault("TKR_CACHE", str(ROOT / ".pytest_cache" / "tkr"))


@pytest.fixture(scope="session", autouse=True)
def cached_rules():
    """Some tests count on a command's not importing spaCy, which holds from a machine's second command on."""
    spacy_stop_words("en")


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def start_cluster():
    """Starts a real server that lasts for the whole run. In CI a missing requirement fails the test."""
    with ExitStack() as running:

        def start(**options):
            if reason := missing_requirement(options.get("opensearch", False), options.get("secure", False)):
                (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
            return running.enter_context(Cluster(**options))

        yield start


@pytest.fixture(scope="session")
def elasticsearch_url(start_cluster):
    return os.environ.get("TKR_ES_URL", "").rstrip("/") or start_cluster().url


@pytest.fixture(scope="session")
def opensearch_url(start_cluster):
    return start_cluster(opensearch=True).url


@pytest.fixture
def new_location(request, tmp_path, monkeypatch):
    """Gives the location of a store of the given kind that does not exist yet."""
    monkeypatch.setenv("TKR_ES_SHARDS", "3")
    # Only the test of a server's disk waits for the server to give removed posts up.
    monkeypatch.setattr("tkr_search.indexing.stores.elastic.ElasticStore.history_seconds", 0.0)
    on_servers = []

    def location(kind):
        name = f"tkr-test-{uuid.uuid4().hex[:12]}"
        if kind == "sqlite":
            return str(tmp_path / f"{name}.db")
        on_servers.append(f"{request.getfixturevalue(f'{kind}_url')}/{name}")
        return on_servers[-1]

    yield location
    from tkr_search.indexing.stores.elastic.clients import parse_address
    from tkr_search.indexing.stores.elastic.server import Server

    for url in on_servers:
        server = Server(parse_address(url))
        for index in (server.posts, server.pool, server.meta):
            server.request("DELETE", index, allow=[404])


@pytest.fixture(params=["sqlite", "elasticsearch"])
def location(request, new_location):
    return new_location(request.param)


@pytest.fixture(scope="session")
def example_store(tmp_path_factory):
    """The example posts in SQLite. Tests must not write to it."""
    path = tmp_path_factory.mktemp("examples") / "examples.db"
    with Corpus(path, create=True) as corpus:
        corpus.index(EXAMPLES / "posts.jsonl")
    return path


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A folder with a two-layer BERT of random weights, and a vocabulary of the examples' words."""
    import re

    import torch
    from transformers import BertConfig, BertForQuestionAnswering, BertTokenizer

    text = "".join(path.read_text().lower() for path in sorted(EXAMPLES.glob("*.jsonl")))
    characters = sorted(set(text) - set(" \n"))
    pieces = [*characters, *(f"##{each}" for each in characters), *sorted(set(re.findall("[a-z]{2,}", text)))]
    vocabulary = {
        piece: at for at, piece in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces])
    }
    folder = tmp_path_factory.mktemp("tiny-encoder")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    BertForQuestionAnswering(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return str(folder)


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def lines(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def json(self):
        [value] = self.lines
        return value

    @property
    def error(self):
        """The one-line message of a failure."""
        assert self.status == 1 and "Traceback" not in self.err, self
        assert self.err.splitlines()[-1].startswith("Error: ")
        return self.err.splitlines()[-1]


@pytest.fixture
def tkr(tmp_path, monkeypatch, capfd):
    """Runs the command within this process, which saves loading torch each time, in an empty folder."""
    from tkr_search.commands import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("tkr.hashtags"), "propagate", True)  # a server turns it off

    def run(*arguments):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["tkr", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture(scope="session", autouse=True)
def heeding_ctrl_c():
    """A shell starts a background job with Ctrl-C ignored, which tests and their children would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def spawn_tkr(tmp_path):
    """Starts the command as a process of its own, which ends with the test."""
    processes = []

    def spawn(*arguments, before=(), **options):
        command = [sys.executable, *before, ROOT / "cli.py", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(list(map(str, command)), cwd=tmp_path, **pipes | options))
        return processes[-1]

    yield spawn
    for process in processes:
        process.kill()
        process.wait()
