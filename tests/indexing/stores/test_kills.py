"""A released store through its upgrade, adds, edits, forgets and re-adds, each killed and run again."""

import os
import random
import signal
from dataclasses import replace
from functools import partial
from itertools import count, takewhile

import pytest

from tests.indexing.stores.brute_force import assert_store_holds
from tests.release.stores import released_store
from tests.release.test_release_d0e287f import POSTS
from tkr_search import Corpus, Post
from tkr_search.indexing.stores.elastic import lock, pool
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.sqlite import store

pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")


def was_killed(location, change, steps):
    """Runs the change in a process that dies at its so-manyth SQL statement or request to the server."""
    taken, connect, retry = count(), store.connect, Server._with_retries
    if child := os.fork():
        status = os.waitpid(child, 0)[1]
        assert status in (0, signal.SIGKILL)
        return bool(status)

    def step(*_):
        if next(taken) == steps:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(path):
        (db := connect(path)).set_trace_callback(step)
        return db

    try:
        store.connect, Server._with_retries = traced, lambda *arguments: step() or retry(*arguments)
        change(Corpus(location))
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.parametrize("seed", range(2))
def test_any_changes_with_kills_end_at_the_brute_force_counts(location, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.3)
    monkeypatch.setattr(pool, "LARGE_POSTS", 3)
    monkeypatch.setattr(pool, "MOST_GROWTH", 1)
    dice, expected, seen, kills = random.Random(seed), {post.key: post for post in POSTS}, [*POSTS], 0
    assert_store_holds(Corpus(tmp_path / "warm.db", create=True).store, [], gone=POSTS)  # loads the analysis
    released_store(location)

    def run(change):
        nonlocal kills
        kills += sum(was_killed(location, change, dice.randrange(most)) for most in (30, 120))
        assert not was_killed(location, change, -1)

    def any_post(number):
        food, hashtag = dice.choice(["soup", "bread"]), dice.choice(["rain", "hall"])
        text = f"{food} zq{number}x{dice.randrange(2)}v #{hashtag}"
        return Post(
            str(number), text, f"u{number % 5}", platform_id=f"twitter:{number}", fields={"n": number % 2}
        )

    run(Corpus.stats)
    for round_ in range(6):
        if round_ % 3 < 2:
            posts = list(map(any_post, dice.sample(range(10, 22), 6)))
            run(partial(Corpus.add, posts=posts))
            expected |= {post.key: post for post in posts}
            seen += posts
        else:
            number, author = str(dice.randrange(10, 22)), f"u{dice.randrange(5)}"
            run(partial(Corpus.forget, ids=number, authors=author, for_good=False))
            expected = {key: it for key, it in expected.items() if it.id != number and it.author != author}
    with Corpus(location) as corpus:
        assert_store_holds(corpus.store, list(expected.values()), gone=seen)
        assert corpus.count("n", where="n=1").posts == sum(it.fields.get("n", 0) for it in expected.values())
    gone = {post.text.split()[1] for post in seen[len(POSTS) :]} - {
        it.text.split()[1] for it in expected.values()
    }
    content = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert kills > 4 and gone and not [word for word in gone if word.encode() in content]


@pytest.mark.parametrize(("release", "size"), [("4a51c0e", 6), ("d0e287f", len(POSTS))])
def test_an_upgrade_survives_kills(location, tmp_path, monkeypatch, release, size):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.3)
    with Corpus(released_store(str(tmp_path / "clean.db"), release)) as clean:
        expected = [replace(post, language=None) for post in clean]
    released_store(location, release)
    kills = sum(1 for _ in takewhile(partial(was_killed, location, Corpus.stats), count(12, 9)))
    with Corpus(location) as corpus:
        assert_store_holds(corpus.store, expected)
    assert kills > 2 and len(expected) == size
