"""Real servers on loopback, and a headless browser."""

import os
import shutil
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tkr_search import Answerer, Corpus
from tkr_search.web.guards import Access
from tkr_search.web.queues import MOST_WORK_WAITING, QuestionQueue
from tkr_search.web.server import Server, listen, listening_url

PATIENCE_SECONDS = 30


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


@contextmanager
def running(corpus, load, access, capacity=MOST_WORK_WAITING):
    server = Server(corpus, QuestionQueue(load, capacity), access)
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            with httpx.Client(
                base_url=listening_url(listener), timeout=PATIENCE_SECONDS, trust_env=False
            ) as client:
                client.get("/")
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def examples(example_store):
    with Corpus(example_store) as corpus:
        yield corpus


@pytest.fixture(scope="session")
def answerer(examples, tiny_encoder):
    return Answerer(examples, reader=tiny_encoder, second_reader="none", device="cpu")


@pytest.fixture(scope="session")
def api(examples, answerer):
    """A client of a server on the example posts."""
    with running(examples, lambda: answerer, Access()) as client:
        yield client


@pytest.fixture
def serve(examples, answerer):
    """Starts a server for this test alone, and gives a client."""
    with ExitStack() as servers:

        def start(corpus=examples, load=lambda: answerer, access=None, **options):
            return servers.enter_context(running(corpus, load, access or Access(), **options))

        yield start


@pytest.fixture
def held_model(answerer):
    """A `load` that takes until `release()`, and then gives the answerer or raises `fault`."""
    released = threading.Event()

    def load():
        released.wait(PATIENCE_SECONDS)
        if load.fault:
            raise load.fault
        return answerer

    load.release, load.fault = released.set, None
    yield load
    released.set()


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.01)

    return wait


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens a server's page. The test fails on a script error, an alert, a breach of the content
    policy, or a request to any other place."""
    page = browser.new_page(reduced_motion="reduce", ignore_https_errors=True)
    faults, servers, requests = [], [], []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message))
    page.on("request", lambda request: requests.append(request.url))

    def open_page(client, path="/"):
        servers.append(str(client.base_url.join("/")))
        page.goto(servers[-1] + path.removeprefix("/"))
        return page

    yield open_page
    page.close()
    assert not faults
    assert [url for url in requests if not url.startswith((*servers, "data:", "blob:"))] == []
