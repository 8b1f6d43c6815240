"""Posts on a pipe that stays open, and several writers at once."""

import json
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.indexing.stores.brute_force import assert_store_holds
from tkr_search import Corpus, Post
from tkr_search.indexing import pipeline, streams
from tkr_search.indexing.report import Interrupted


def wait_until(holds):
    deadline = time.monotonic() + 90
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize(
    ("header", "line"), [("", lambda text: json.dumps({"text": text})), ("id,text\n", "1,{}".format)]
)
def test_posts_on_an_open_pipe_are_found_and_lock_nobody_out(spawn_tkr, location, header, line):
    corpus = Corpus(location, create=True)
    process = spawn_tkr("index", "-", "--store", location, "--workers", 1, "--json", stdin=subprocess.PIPE)
    print(header + line("soup #hall"), file=process.stdin, flush=True)
    wait_until(lambda: corpus.stats()[::5] == (1, True))
    assert corpus.add(["bread #hall"]).indexed == 1
    print(line("tea #hall"), file=process.stdin, flush=True)
    wait_until(lambda: corpus.search("tea"))
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130 and json.loads(process.stdout.read())["indexed"] == 2
    assert corpus.concepts("hall").posts == 3 and "Traceback" not in process.stderr.read()


@pytest.mark.parametrize("is_live", [False, True])
def test_ctrl_c_keeps_what_was_read(location, is_live):
    posts = [Post(str(at), f"soup {at} #hall") for at in range(30)]

    def interrupted():
        yield from posts[:-1]
        signal.raise_signal(signal.SIGINT)
        time.sleep(60 * is_live)
        yield posts[-1]
        pytest.fail("it read on")

    with Corpus(location, create=True) as corpus, pytest.raises(Interrupted):
        pipeline.index_posts(corpus.store, interrupted(), is_live=is_live)
    assert_store_holds(Corpus(location).store, posts[: 30 - is_live])


def test_a_busy_writer_lets_another_have_a_turn(new_location, monkeypatch):
    monkeypatch.setattr(streams, "POSTS_PER_BATCH", 5)
    monkeypatch.setattr(pipeline, "_SHORTEST_TURN_SECONDS", 0.2)
    location, given = new_location("elasticsearch"), []
    Corpus(location, create=True)

    def until_the_other_is_done(threads):
        other = None
        while not (other and other.done()):
            assert len(given) < 5000
            given.append(Post(str(len(given)), f"soup {len(given) % 7} #hall"))
            yield given[-1]
            if len(given) == 6:
                other = threads.submit(Corpus(location).add, [Post("x", "bread #hall")])

    with ThreadPoolExecutor() as threads:
        Corpus(location).add(until_the_other_is_done(threads))
    assert_store_holds(Corpus(location).store, [*given, Post("x", "bread #hall")])


def test_a_post_that_would_cost_too_many_counts_is_skipped(tmp_path):
    letters = "bcdfghjklmnpqrstvw"
    words = " ".join(f"wo{a}{b}o{c}x" for a in letters for b in letters for c in "bcd")
    tags = " ".join(f"#tag{at}" for at in range(100))
    report = Corpus(tmp_path / "s.db", create=True).add(
        {"text": text, "lang": "en"} for text in (f"{words} {tags}", words, tags)
    )
    assert (report.indexed, report.skipped) == (2, {"too_many_hashtags": 1})
