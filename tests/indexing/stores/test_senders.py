"""Writers that send posts to a server side by side."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace

import pytest

from tests.indexing.stores.brute_force import assert_store_holds, rows
from tests.indexing.stores.proxy import Proxy
from tkr_search import Corpus, Post, TkrError
from tkr_search.indexing import streams
from tkr_search.indexing.stores import open_store
from tkr_search.indexing.stores.elastic import lock, pool, store
from tkr_search.indexing.stores.protocol import Selection

LATER = Selection(since="2025-03-03T00:00:00Z")


def post(number, text):
    time = f"2025-03-0{number % 5 + 1}T00:00:00Z"
    return Post(str(number), text, created_at=time, platform_id=f"twitter:{number}")


@pytest.fixture
def location(new_location, monkeypatch):
    monkeypatch.setattr(pool, "LARGE_POSTS", 3)
    monkeypatch.setattr(pool, "MOST_GROWTH", 9)
    monkeypatch.setattr(pool, "_HASHTAGS_AT_ONCE", 3)
    return new_location("elasticsearch")


def send(opened, posts):
    with opened.writer(shared=True) as writer:
        return writer.add(rows(posts))


def send_overtaken(location, posts, sign, others):
    """Sends the posts. Just before the request with that sign, whose reply is lost, `others` come."""
    opened, waiting = open_store(location, create=True), [others]

    def overtake(path, body, forward):
        if sign not in body or not waiting:
            return forward(body)
        send(opened, waiting.pop())
        forward(body)
        return None

    with Proxy(location) as proxy:
        proxy.fault = overtake
        repeats = send(open_store(proxy.location), posts)
    opened.settle()
    assert not waiting
    return repeats


def test_four_senders_that_overlap_edit_and_fail_end_at_the_brute_force_counts(location):
    dice, opened, expected, seen = random.Random(0), open_store(location, create=True), {}, []
    for _ in range(3):
        turns = [ExitStack() for _ in range(4)]
        senders = {turn: turn.enter_context(opened.writer(shared=True)) for turn in turns}
        while senders:
            turn = dice.choice(list(senders))
            if dice.random() < 0.65:
                tags = ["#all", f"#own{turns.index(turn)}"]
                texts = [f"{dice.choice(['soup', 'tea'])} {dice.choice(tags)}" for _ in range(4)]
                batch = [post(dice.randrange(40), text) for text in texts]
                senders[turn].add(rows(batch))
                expected |= {each.key: each for each in batch}
                seen += batch
                continue
            del senders[turn]
            with suppress(TkrError), turn:
                if dice.random() < 0.25:
                    raise TkrError("it fails before it settles")
        assert not opened.stats().settled
        opened.settle()
        assert_store_holds(opened, list(expected.values()), [LATER], gone=seen)


def test_four_indexers_at_once_count_each_post_once(location, monkeypatch):
    monkeypatch.setattr(streams, "POSTS_PER_BATCH", 20)
    posts = [post(at, f"soup number{at % 30}x #all #tag{at % 10}") for at in range(90)]
    Corpus(location, create=True)
    with ThreadPoolExecutor() as threads:
        parts = [posts[:60], posts[:60], posts[30:], posts[::-2]]
        assert sum(threads.map(lambda part: Corpus(location).add(part).indexed, parts)) == len(posts)
    assert_store_holds(open_store(location), posts, [LATER])


def test_a_post_that_another_sender_writes_meanwhile_is_reconciled_and_a_lost_reply_is_not(location):
    ours, theirs = [post(1, "soup #hall"), post(2, "tea #hall")], replace(post(1, "soup #hall"), author="ada")
    assert send_overtaken(location, ours, b"soup", [theirs]) == [(theirs, ours[0])]
    assert_store_holds(open_store(location), [theirs, ours[1]])


def test_a_post_that_is_edited_while_its_old_copies_are_linked_is_no_copy(location):
    copies, edited = [post(1, "soup #hall"), post(2, "soup #hall")], post(2, "tea #yard")
    send_overtaken(location, copies, b'"update"', [edited])
    assert_store_holds(open_store(location), [copies[0], edited], [Selection()])


def test_a_sender_that_dies_after_any_write_leaves_nothing_that_the_next_writer_does_not_mend(
    location, monkeypatch
):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.3)
    monkeypatch.setattr(store, "WRITE_PATIENCE_SECONDS", 0)
    opened, sent = open_store(location, create=True), []
    with Proxy(location) as proxy:
        dying = open_store(proxy.location)
        for last in itertools.count():
            writes, posts = [], [post(2 * last, f"soup{last}x #hall"), post(2 * last + 1, "tea #hall #yard")]

            def die(path, body, forward, last=last, writes=writes):
                writes += [path] * path.endswith("_bulk")
                return None if len(writes) > last else forward(body)

            proxy.fault, sent = die, sent + posts
            with suppress(TkrError):
                send(dying, posts)
                dying.settle()
            with opened.writer():
                pass
            assert_store_holds(opened, opened.find(keys=[each.key for each in sent]), gone=sent)
            if len(writes) <= last:
                break
    assert last > 8 and len(opened.find(keys=[each.key for each in posts])) == 2
    server = opened._server
    server.refresh(server.meta)
    assert [hit["_id"] for hit in server.search(server.meta, size=10)["hits"]["hits"]] == ["state"]


def test_a_sender_that_stalls_past_its_lease_stops(location, monkeypatch):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.3)
    monkeypatch.setattr(lock.WriteLock, "_beat", lambda self: None)
    opened, first = open_store(location, create=True), post(1, "soup #hall")
    with pytest.raises(TkrError, match="Another writer took over"), opened.writer(shared=True) as stalled:
        stalled.add(rows([first]))
        with opened.writer():
            pass
        stalled.add(rows([post(2, "tea #hall")]))
    assert_store_holds(opened, [first])


def test_a_sender_links_its_copies_to_posts_that_a_dead_writer_left_out_of_the_totals(location, monkeypatch):
    opened, copies = open_store(location, create=True), [post(1, "soup #hall"), post(2, "soup #hall")]
    send(opened, copies[:1])
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(pool, "totals", None)  # it dies after it has dropped the journals
        opened.settle()
    send(opened, copies[1:])
    opened.settle()
    assert_store_holds(opened, copies, [Selection()])


@pytest.mark.parametrize("is_alive", [True, False])
def test_a_sender_leaves_the_round_only_to_one_that_is_alive(location, monkeypatch, is_alive):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 3.0 if is_alive else 0.3)
    if not is_alive:
        monkeypatch.setattr(lock.WriteLock, "_beat", lambda self: None)
    opened, posts = open_store(location, create=True), [post(1, "soup #hall"), post(2, "soup #hall")]
    with suppress(TkrError), opened.writer(shared=True) as other:
        other.add(rows(posts[:1]))
        send(opened, posts[1:])
        opened.settle()
        assert opened.stats().settled != is_alive
    opened.settle()
    assert_store_holds(opened, posts, [Selection()])
