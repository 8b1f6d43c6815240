import itertools
import json
import os
import socket
import ssl
import threading
import time
from dataclasses import replace

import certifi
import pytest

from tests.indexing.stores.brute_force import assert_store_holds, rows
from tests.indexing.stores.proxy import Proxy
from tkr_search.indexing import pipeline
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores import open_store
from tkr_search.indexing.stores.elastic import clients, lock, server, store
from tkr_search.indexing.stores.protocol import Selection

POSTS = [
    Post(str(at), f"soup bread{at % 5}x #all #tag{at % 3}", platform_id=f"twitter:{at}") for at in range(20)
]
EDITED = [replace(post, text=f"cake{post.id}x #edited") if int(post.id) % 3 == 0 else post for post in POSTS]
REJECTED = {"error": {"type": "es_rejected_execution_exception", "reason": "queue is full"}, "status": 429}


@pytest.fixture
def proxy(new_location, monkeypatch):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.3)
    with Proxy(new_location("elasticsearch")) as running:
        yield running


def write(location, posts):
    with open_store(location, create=True).writer() as writer:
        return writer.add(rows(posts))


def every_other(fault):
    turns = itertools.count()
    return lambda path, body, forward: fault(path, body, forward) if next(turns) % 2 else forward(body)


def reject_every_other_item(path, body, forward):
    lines = body.splitlines(keepends=True)
    if not path.endswith("_bulk") or len(lines) < 4 or b'"delete"' in body:
        return forward(body)
    pairs = [lines[at : at + 2] for at in range(0, len(lines), 2)]
    status, reply = forward(b"".join(line for pair in pairs[::2] for line in pair))
    accepted = iter(reply["items"])
    items = [{"index": REJECTED} if at % 2 else next(accepted) for at in range(len(pairs))]
    return status, {**reply, "errors": True, "items": items}


def lose_the_reply(path, body, forward):
    forward(body)


@pytest.mark.parametrize(
    "fault", [every_other(lambda *_: (429, REJECTED)), reject_every_other_item, every_other(lose_the_reply)]
)
def test_passing_faults_are_waited_out(proxy, fault):
    opened = open_store(proxy.location, create=True)
    healthy, proxy.fault = proxy.fault, fault
    with opened.writer() as writer:
        assert writer.add(rows(POSTS)) == []
    proxy.fault = healthy
    assert_store_holds(opened, POSTS)


def test_a_request_that_times_out_is_repeated(proxy, monkeypatch):
    monkeypatch.setattr(clients, "TIMEOUT_SECONDS", 3.0)
    stalls = [True]

    def stall_once(path, body, forward):
        reply = forward(body)
        if b"soup" in body and stalls and stalls.pop():
            time.sleep(3.5)
        return reply

    proxy.fault = stall_once
    assert write(proxy.location, POSTS) == []
    assert not stalls
    assert_store_holds(open_store(proxy.location), POSTS)


def test_a_writer_that_dies_after_any_request_leaves_nothing_that_a_rerun_does_not_mend(proxy, monkeypatch):
    monkeypatch.setattr(store, "WRITE_PATIENCE_SECONDS", 0)
    healthy = proxy.fault
    write(proxy.location, POSTS)
    for last in itertools.count():
        before, after = (EDITED, POSTS) if last % 2 else (POSTS, EDITED)
        writes = itertools.count()
        dead = threading.Event()

        def die(path, body, forward, last=last, writes=writes, dead=dead):
            if path.endswith(("_bulk", "_refresh")) and next(writes) == last:
                dead.set()
            return None if dead.is_set() else forward(body)

        proxy.fault = die
        try:
            write(proxy.location, after)
            break
        except TkrError:
            proxy.fault = healthy
        if (opened := open_store(proxy.location)).stats().settled:
            assert_store_holds(opened, before, gone=after)
        write(proxy.location, after)
        assert_store_holds(opened, after, gone=before)
    assert last > 8


def test_a_full_disk_stops_the_run_and_a_rerun_finishes_it(proxy, monkeypatch):
    monkeypatch.setattr(store, "WRITE_PATIENCE_SECONDS", 0.2)
    opened = open_store(proxy.location, create=True)

    def blocked(path, body, forward):  # as the server answers once its disk passes the flood stage
        is_to_pool = path.endswith("_bulk") and b"-pool" in body
        return (
            (429, {"error": {"type": "cluster_block_exception", "reason": "disk"}})
            if is_to_pool
            else forward(body)
        )

    healthy, proxy.fault = proxy.fault, blocked
    with pytest.raises(TkrError, match="out of disk"):
        write(proxy.location, POSTS)
    assert not opened.stats().settled
    proxy.fault = healthy
    write(proxy.location, POSTS)
    assert_store_holds(opened, POSTS)


def test_an_export_to_a_file_warns_of_a_write_that_was_cut_short(proxy, tkr, monkeypatch):
    monkeypatch.setattr(store, "WRITE_PATIENCE_SECONDS", 0.2)
    export = ("export", "-o", "posts.jsonl", "--overwrite", "--store", proxy.location)
    write(proxy.location, POSTS)
    assert "cut short" not in tkr(*export).err
    healthy = proxy.fault
    proxy.fault = lambda path, body, forward: (429, REJECTED) if b"-pool" in body else forward(body)
    with pytest.raises(TkrError):
        write(proxy.location, EDITED)
    proxy.fault = healthy
    assert "cut short" in " ".join(tkr(*export).err.split())


def test_an_unfinished_rebuild_serves_no_counts(proxy):
    write(proxy.location, POSTS)
    opened = open_store(proxy.location)
    with pytest.raises(KeyboardInterrupt), opened.writer(rebuild=True):
        raise KeyboardInterrupt
    with pytest.raises(TkrError, match="tkr reindex"):
        opened.stats()
    pipeline.rebuild(opened, opened.scan())
    assert_store_holds(opened, POSTS)


@pytest.mark.parametrize(
    "damage", [{"timed_out": True}, {"_shards": {"total": 3, "successful": 2, "failed": 1}}]
)
def test_partial_results_are_errors(proxy, monkeypatch, damage):
    monkeypatch.setattr(server, "READ_PATIENCE_SECONDS", 0)
    write(proxy.location, POSTS)
    opened = open_store(proxy.location)
    proxy.fault = lambda path, body, forward: (200, forward(body)[1] | damage)
    with pytest.raises(TkrError, match="partial result"):
        opened.pool_counts(["soup"])


def test_a_writer_that_lost_its_lock_stops(proxy):
    opened = open_store(proxy.location, create=True)
    with pytest.raises(TkrError, match="Another writer took over"), opened.writer() as writer:
        opened._server.request("PUT", f"{opened._server.meta}/_doc/lock", {"holder": "another"})
        writer.add(rows(POSTS))
    assert_store_holds(opened, [])


def test_a_writer_that_loses_its_lock_during_an_outage_does_not_try_its_bulk_again(proxy):
    opened, healthy, tries = open_store(proxy.location, create=True), proxy.fault, []

    def outage(path, body, forward):
        if not path.endswith("_bulk") or b"soup" not in body:
            return forward(body)
        tries.append(path)
        opened._server.request("PUT", f"{opened._server.meta}/_doc/lock", {"holder": "another"})
        return forward(body) if len(tries) > 1 else (503, {})

    with pytest.raises(TkrError, match="Another writer took over"), opened.writer() as writer:
        proxy.fault = outage
        writer.add(rows(POSTS))
    proxy.fault = healthy
    assert len(tries) == 1 and opened.find(keys=[post.key for post in POSTS]) == []


def test_an_outage_does_not_count_against_the_holders_lease(proxy, monkeypatch):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 1.0)
    api = open_store(proxy.location, create=True)._server
    api.request("PUT", f"{api.meta}/_doc/lock", {"holder": "another"})
    seen = []

    def outage_after_the_first_look(path, body, forward):
        if path.endswith("/lock"):
            seen.append("write" if body else "read")
            time.sleep(1.5 * (len(seen) == 2))
        return forward(body)

    proxy.fault = outage_after_the_first_look
    (waiting := lock.WriteLock(api)).acquire()
    waiting.release()
    assert seen[:3] == ["read"] * 3 and "write" in seen


def test_concepts_pull_no_posts_to_the_client(proxy):
    write(proxy.location, POSTS)
    replies = []
    proxy.fault = lambda path, body, forward: replies.append(forward(body)) or replies[-1]
    opened = open_store(proxy.location)
    assert (
        opened.count_concepts(Selection("all"), 8).posts
        == opened.count_concepts(Selection("all", ("soup",)), 8).posts
        == 20
    )
    assert "#all" not in json.dumps(replies)


def test_a_newer_format_and_a_strangers_index_are_refused(new_location):
    location = new_location("elasticsearch")
    api = open_store(location, create=True)._server
    api.request("PUT", f"{api.meta}/_doc/state", {"format_version": 4, "shape": "unknown"})
    with pytest.raises(TkrError, match=r"format 4.*upgrade"):
        open_store(location)
    other = new_location("elasticsearch")
    api.request("PUT", f"{other.rpartition('/')[2]}-posts")
    with pytest.raises(TkrError, match="belongs to something else"):
        open_store(other, create=True)


@pytest.fixture(scope="module")
def secure(start_cluster):
    cluster = start_cluster(secure=True)
    yield cluster
    cluster.stop()


@pytest.fixture
def logged_in(secure, monkeypatch):
    monkeypatch.setenv("TKR_ES_USER", secure.username)
    monkeypatch.setenv("TKR_ES_PASSWORD", secure.password)
    monkeypatch.setenv("TKR_ES_CA_CERT", os.fspath(secure.ca_certificate))


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("TKR_ES_PASSWORD", "wrong-secret", "TKR_ES_PASSWORD"),
        ("TKR_ES_API_KEY", "wrong-secret", "TKR_ES_API_KEY"),
        ("TKR_ES_CA_CERT", "", "TKR_ES_CA_CERT"),
    ],
)
def test_bad_credentials_get_advice_and_are_not_shown(
    secure, logged_in, monkeypatch, tkr, variable, value, advice
):
    monkeypatch.setenv(variable, value)
    run = tkr("stats", "--store", f"{secure.url}/posts")
    assert advice in run.error
    assert "wrong-secret" not in run.err and secure.password not in run.err


def test_a_ca_without_key_usage_is_trusted_where_python_is_strict(secure, logged_in, monkeypatch):
    default = ssl.create_default_context

    def as_from_python_3_13(**options):
        context = default(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_from_python_3_13)
    address = ("127.0.0.1", int(secure.url.rpartition(":")[2]))
    with socket.create_connection(address) as raw, pytest.raises(ssl.SSLError, match="key usage"):
        as_from_python_3_13(cafile=secure.ca_certificate).wrap_socket(raw, server_hostname=address[0])
    assert open_store(f"{secure.url}/strict", create=True).stats().posts == 0
    monkeypatch.setenv("TKR_ES_CA_CERT", certifi.where())
    with pytest.raises(TkrError, match=r"untrusted certificate.*check the CA"):
        open_store(f"{secure.url}/strict")


def test_an_api_key_is_sent_as_the_server_expects(proxy, monkeypatch):
    monkeypatch.setenv("TKR_ES_API_KEY", "aWQ6a2V5")
    open_store(proxy.location, create=True)
    assert proxy.authorizations == {"ApiKey aWQ6a2V5"}


def test_a_write_over_tls_outlasts_a_server_that_is_killed_and_restarted(secure, logged_in):
    opened = open_store(f"{secure.url}/restarted", create=True)
    with opened.writer() as writer:
        writer.add(rows(POSTS[:10]))
        secure.stop_node(0, kill=True)
        restart = threading.Thread(target=secure.start_node, args=[0])
        restart.start()
        writer.add(rows(POSTS[10:]))
    restart.join()
    assert_store_holds(opened, POSTS)
