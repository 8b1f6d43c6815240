"""Real servers on loopback, and a headless browser."""

import csv
import io
import json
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
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser")  # the first is much the fastest


def region(page, name):
    return page.locator(f"section[aria-label={json.dumps(name, ensure_ascii=False)}]")


def settled(page):
    """Waits until the view that the URL names has loaded. The first pause lets the page hear of a new URL."""
    page.evaluate(
        """async (patience) => {
            for (const start = Date.now(); Date.now() - start < patience; ) {
                await new Promise((resolve) => setTimeout(resolve, 20));
                if (document.querySelector("h1") && !document.querySelector("[aria-busy]")) return;
            }
            throw new Error("the page never settled");
        }""",
        4000 * PATIENCE_SECONDS,  # a first request may convert a model
    )
    return page


def press(scope, text):
    """Clicks the first link or button with that text, and waits for what it brings."""
    scope.locator("a, button", has_text=text).first.click()
    return settled(getattr(scope, "page", scope))


def downloaded(page, label):
    with page.expect_download() as download:
        page.locator("button", has_text=label).click()
    return download.value.path().read_text(encoding="utf-8-sig")


def rows_of(sheet):
    return list(csv.DictReader(io.StringIO(sheet)))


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


@pytest.fixture(scope="session")
def guarded(examples, answerer):
    """The same, of a server whose token is "open-sesame"."""
    with running(examples, lambda: answerer, Access("open-sesame")) as client:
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
def tab():
    """One tab for a module's tests, since a new one costs more than most of them."""
    if not (chromium := next(filter(None, map(shutil.which, BROWSERS)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser.new_page(reduced_motion="reduce", ignore_https_errors=True)


@pytest.fixture
def visit(tab):
    """Opens a server's page. The test fails on a script error, an alert, a breach of the content
    policy, or a request to any other place."""
    faults, servers, requests = [], [], []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "console": lambda message: "Content Security Policy" in message.text and faults.append(message),
        "request": lambda request: requests.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1000, "height": 700})

    def open_page(client, path="/"):
        servers.append(str(client.base_url.join("/")))
        tab.goto(servers[-1] + path.removeprefix("/"))
        return tab

    yield open_page
    tab.unroute_all()
    if servers:
        tab.evaluate("sessionStorage.clear()")
    tab.goto("about:blank")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults
    assert [url for url in requests if not url.startswith((*servers, "data:", "blob:"))] == []
