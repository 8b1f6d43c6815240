import os
import re
import signal
import sys
from itertools import takewhile

import httpx
import pytest

from tkr_search.web.guards import Access
from tkr_search.web.server import make_access


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("TKR_TOKEN", raising=False)


def test_stops_cleanly_at_once_and_prints_neither_token_nor_query(spawn_tkr, example_store, tiny_encoder):
    options = ["--port=0", "--store", example_store, "--reader", tiny_encoder, "--device=cpu"]
    process = spawn_tkr("serve", *options, env=os.environ | {"TKR_TOKEN": "open-sesame"})
    announcement = process.stderr.readline()
    [url] = re.findall(r"http://127\.0\.0\.1:\d+", announcement)
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as api:
        assert api.get("/api/health").status_code == 401
        assert api.get("/api/health", headers={"Authorization": "Bearer open-sesame"}).json()["posts"]
        api.get(
            "/api/search?query=%23sesame", headers={"Authorization": "Bearer open-sesame"}
        ).raise_for_status()
    process.send_signal(signal.SIGINT)
    printed = announcement + "".join(process.communicate())
    assert process.returncode == 0
    assert "sesame" not in printed and "Traceback" not in printed


def test_listens_before_it_imports_torch(spawn_tkr, example_store):
    process = spawn_tkr("serve", "--port=0", "--store", example_store, before=["-X", "importtime"])
    before = takewhile(lambda line: not line.startswith("Serving on"), process.stderr)
    imported = {line.rpartition("|")[2].strip() for line in before}
    assert "uvicorn" in imported and not imported & {"torch", "transformers", "spacy"}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_other_addresses_need_a_token(tkr, host, monkeypatch):
    monkeypatch.setenv("TKR_TOKEN", " ")
    assert "needs a token" in tkr("serve", "--host", host).error
    assert make_access(host, "open-sesame") == Access("open-sesame", local_only=False)


def test_a_token_that_no_header_can_carry(tkr, monkeypatch):
    monkeypatch.setenv("TKR_TOKEN", "sésame")
    error = tkr("serve").error
    assert "ASCII" in error and "sésame" not in error


def test_port_taken(tkr, api, example_store):
    assert "is taken" in tkr("serve", "--port", api.base_url.port, "--store", example_store).error


def test_no_store(tkr):
    assert "tkr index" in tkr("serve", "--port=0").error


def test_missing_extra(tkr, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert ".[web]" in tkr("serve").error
