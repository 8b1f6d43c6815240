"""Servers as people run them: behind a proxy, locked down, serverless, or with an index missing."""

import base64
from dataclasses import replace
from pathlib import Path

import pytest

from tests.indexing.stores.brute_force import assert_store_holds
from tests.indexing.stores.proxy import Proxy
from tests.release.stores import released_store
from tkr_search import Corpus, Post, TkrError
from tkr_search.indexing.stores import open_store
from tkr_search.indexing.stores.elastic import ElasticStore, pool
from tkr_search.indexing.stores.elastic.clients import parse_address
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.protocol import Selection

SERVERS_HISTORY = ElasticStore.history_seconds
WORDS = [f"word{a}{b}x" for a in "bcdfghjklmnpqrstvw" for b in "aeioubcdfghjklmnpq"]
POSTS = [
    Post(str(at), f"{word} {WORDS[at % 9]} #big #side{at % 3}", lang="en") for at, word in enumerate(WORDS)
]


@pytest.fixture
def location(new_location):
    return new_location("elasticsearch")


def refusal(status, reason, **more):
    return status, {"error": {"type": "invented_exception", "reason": reason, **more}}


def test_requests_too_large_for_a_proxy_are_halved(location):
    with Proxy(location) as proxy:
        proxy.fault = lambda path, body, forward: (413, {}) if len(body) > 25_000 else forward(body)
        corpus = Corpus(proxy.location, create=True)
        corpus.add(POSTS)
        assert_store_holds(corpus.store, POSTS)
        with pytest.raises(TkrError, match="too large"):
            corpus.add(["soup " * 9000])


def test_opensearch_is_never_asked_about_its_cluster(new_location):
    location, paths = new_location("opensearch"), set()
    with Proxy(location, product=None) as proxy:
        proxy.fault = lambda path, body, forward: paths.add(path) or forward(body)
        assert (
            Corpus(proxy.location, create=True).add(POSTS[:3]).indexed == Corpus(proxy.location).stats().posts
        )
    assert {path for path in paths if not path.startswith(f"/{location.rpartition('/')[2]}-")} == {"/_bulk"}


def test_a_serverless_project_gets_no_settings(location):
    reason = "Settings [index.number_of_shards] are not available when running in serverless mode"
    with Proxy(location) as proxy:
        proxy.fault = lambda path, body, forward: (
            refusal(400, reason) if b'"settings"' in body else forward(body)
        )
        assert Corpus(proxy.location, create=True).add(POSTS[:3]).indexed == 3


def test_an_error_gives_its_root_cause(location):
    with Proxy(location) as proxy:
        corpus, root = Corpus(proxy.location, create=True), [{"type": "too_many", "reason": "buckets"}]
        proxy.fault = lambda *_: refusal(400, "all shards failed", root_cause=root)
        with pytest.raises(TkrError, match="all shards failed; too_many: buckets"):
            corpus.hashtags()


def test_a_cloud_id_is_no_file_name(tkr, tmp_path):
    cloud_id = "mine:" + base64.b64encode(b"eu.cloud.invalid:443$abc123$def456").decode()
    (tmp_path / "p.txt").write_text("soup")
    assert "https://abc123.eu.cloud.invalid:443/NAME" in tkr("index", "p.txt", "--store", cloud_id).error
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("lost", ["meta", "pool"])
def test_a_lost_index_is_named_and_a_reindex_mends_it(location, tkr, lost):
    Corpus(location, create=True).add(POSTS[:9])
    server = Server(parse_address(location))
    server.request("DELETE", getattr(server, lost))
    for command in (["concepts", "big"], ["hashtags"], ["stats"], ["concepts"]):
        error = tkr(*command, "--store", location).error
        assert f"-{lost}" in error and "tkr reindex" in error
    with pytest.raises(TkrError, match="tkr reindex"):
        Corpus(location, create=True).add(POSTS[9:11])
    Corpus(location).reindex()
    Corpus(location).add(POSTS[9:11])
    assert_store_holds(open_store(location), POSTS[:11])


def test_a_strangers_meta_index_is_refused_and_nothing_is_made(location):
    server = Server(parse_address(location))
    server.request("PUT", f"{server.meta}/_doc/state", {"theirs": True})
    with pytest.raises(TkrError, match="belongs to something else"):
        open_store(location, create=True)
    assert not any(
        server.request("GET", f"{each}/_mapping", allow=[404]) for each in (server.posts, server.pool)
    )


def test_a_released_store_that_cannot_be_written_is_read_through_a_copy(location):
    server = Server(parse_address(released_store(location)))
    server.request("PUT", f"{server.posts}/_settings", {"index.blocks.write": True})
    with Corpus(location) as corpus:
        assert corpus.name == location and sorted(post.id for post in corpus) == list("123456")
        assert corpus.count("author").missing == 1
        with pytest.raises(TkrError, match="Cannot change the store"):
            corpus.add("soup")
    assert open_store(location).stats().format_version == 1
    server.request("PUT", f"{server.posts}/_settings", {"index.blocks.write": False})
    assert Corpus(location).count("author").posts == 6 and not open_store(location).is_outdated()


def test_a_forgotten_post_leaves_the_servers_disk(location, tkr, monkeypatch):
    monkeypatch.setattr(ElasticStore, "history_seconds", SERVERS_HISTORY)
    Corpus(location, create=True).add([*POSTS[:30], Post("gone", "zqxjvkwpfbgm #big", lang="en")])
    server = Server(parse_address(location))

    def files_with_the_word():
        found = []
        for index in server.request("GET", f"{server.posts},{server.pool}/_stats", level="shards")[
            "indices"
        ].values():
            folder = Path(index["shards"]["0"][0]["shard_path"]["data_path"], "indices", index["uuid"])
            found += [
                path for path in folder.rglob("*") if path.is_file() and b"qxjvkwpfbg" in path.read_bytes()
            ]
        return found

    assert files_with_the_word()
    assert "Waiting" in tkr("forget", "gone", "--store", location).err
    assert files_with_the_word() == []


@pytest.mark.parametrize("leading", [4, 1000])
def test_posts_join_a_large_hashtag_without_its_being_counted_again(location, monkeypatch, leading):
    for name, value in {
        "LARGE_POSTS": 50,
        "MOST_GROWTH": 9,
        "LEADING_CONCEPTS": leading,
        "_KEYS_PER_DOCUMENT": 70,
    }.items():
        monkeypatch.setattr(pool, name, value)
    copies = [
        replace(POSTS[at], id=f"c{at}{day}", created_at=f"2025-03-0{day}T00:00:00Z")
        for day in (3, 7, 5)
        for at in (1, 299)
    ]
    surge = [Post(f"s{at}", f"{WORDS[20]} {at} #big", lang="en") for at in range(60)]
    added, bodies = POSTS[:200], []
    with Proxy(location) as proxy:
        corpus = Corpus(proxy.location, create=True)
        corpus.add(added)
        for more in (POSTS[200:260], copies[:4], POSTS[260:] + copies[4:5], copies[5:], surge):
            proxy.fault = lambda path, body, forward: bodies.append(body) or forward(body)
            corpus.add(more)
            proxy.fault, added = lambda path, body, forward: forward(body), added + more
            first, whole = (
                corpus.store.count_concepts(Selection("big"), size).concepts for size in (1, 9999)
            )
            assert first == whole[: len(first)]
            assert_store_holds(corpus.store, added, [Selection("big", since="2025-03-04T00:00:00Z")])
        assert not any(b'"field":"concepts"' in body for body in bodies)
        corpus.forget([post.id for post in added[5:]])
        assert_store_holds(corpus.store, added[:5], gone=added)
