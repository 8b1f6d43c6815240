"""`tkr index` beside the paper's recipe taken literally and a bare bulk load, and four writers at once."""

import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import TypeVar

import elasticsearch
import orjson
import spacy
import wordsegment

from benchmarks.processes import Measured, tkr
from benchmarks.speed.release import Release
from tkr_search import Corpus, TkrError
from tkr_search.indexing.batches import batched
from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.elastic import schema
from tkr_search.indexing.stores.elastic.clients import parse_address
from tkr_search.indexing.stores.elastic.schema import document_id, to_document
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.rows import Row
from tkr_search.indexing.stores.sqlite.queries import POST_COLUMNS, to_hit
from tkr_search.indexing.text.cleanup import without_links

T = TypeVar("T")
_WRITERS, _COMPARED = 4, 100
_SECONDS_PER_LOOK = 0.2
_EVERY_NTH_POST = 150
_LONGEST_SEGMENTED = 100  # wordsegment overflows the stack on long input
_DOCUMENTS_PER_REQUEST = 5000


def literal_rate(corpus: str) -> float:
    """Posts a second on an even sample, on one core, with loading left out and nothing stored."""
    posts = (post.text for post in read_posts([corpus]) if isinstance(post, Post))
    sample, english = list(islice(posts, 0, None, _EVERY_NTH_POST)), spacy.blank("en")
    wordsegment.load()
    started = time.perf_counter()
    for text in sample:
        for token in english(without_links(text)):
            wordsegment.segment(token.text[:_LONGEST_SEGMENTED])
    return len(sample) / (time.perf_counter() - started)


def measure_index(
    corpus: str | Path, store: str | Path, command: Callable[..., Measured] = tkr
) -> tuple[float, str]:
    """Runs `tkr index`, and gives its posts a second and a line of its figures.

    Every language is asked for, since earlier commits keep only English by default.
    """
    run = command("index", corpus, "--all-languages", "--store", store, "--json")
    posts = orjson.loads(run.output)["read"]
    cpu = f"{1e6 * run.cpu_seconds / posts:.0f} µs of CPU a post"
    shares = f"{run.serial_share:.0%} of it in the process that writes, {run.reader_share:.0%} in the reader"
    memory = f"{run.megabytes:,.0f} MB, {run.largest_child:,.0f} of them in a worker"
    return posts / run.seconds, f"{posts / run.seconds:,.0f} posts/s, {cpu}, {shares}, {memory}"


def time_sqlite(corpus: str, store: Path, release: Release) -> None:
    print(f"spaCy and wordsegment on every token: {(literal := literal_rate(corpus)):,.0f} posts/s")
    for path in (store, release.store):
        path.unlink(missing_ok=True)
    rate, figures = measure_index(corpus, store)
    print(f"tkr index, SQLite: {figures}; {rate / literal:.1f}x", flush=True)
    rate, _ = measure_index(corpus, release.store, release.tkr)
    print(f"tkr index of {release.commit}, SQLite: {rate:,.0f} posts/s; {rate / literal:.1f}x", flush=True)


def _ready_lines(store: Path) -> Iterator[bytes]:
    """The very documents that `tkr index` would send."""
    query = f"""SELECT {POST_COLUMNS}, fingerprint, hashtags, concepts, terms, 0
        FROM posts JOIN texts ON texts.id = text_id"""
    with closing(sqlite3.connect(store)) as db:
        for post, analysis, _ in map(to_hit, db.execute(query)):
            lines = {"index": {"_id": document_id(post.key)}}, to_document(Row.of(post, analysis))
            yield b"".join(orjson.dumps(line) + b"\n" for line in lines)


def raw_bulk_rate(store: Path, location: str) -> float:
    """Documents a second when they are ready and only sent, to an index that is then deleted."""
    server = Server(parse_address(f"{location}-raw"))
    schema.create_index(server, server.posts)
    bodies = [b"".join(lines) for lines in batched(_ready_lines(store), _DOCUMENTS_PER_REQUEST)]
    with elasticsearch.Elasticsearch(location.rpartition("/")[0], request_timeout=120) as client:
        started = time.perf_counter()
        for body in bodies:
            client.bulk(index=server.posts, body=body, filter_path="errors")
        server.refresh(server.posts)
        seconds = time.perf_counter() - started
        loaded = client.count(index=server.posts)["count"]
    server.request("DELETE", server.posts)
    return loaded / seconds


def _watching_the_lock(location: str, works: list[Callable[[], T]]) -> tuple[list[T], float, float]:
    """Does the works at once. Gives their results, the seconds that they took, and those in which the store's
    lock was held."""
    server, held = Server(parse_address(location)), 0.0
    with ThreadPoolExecutor(len(works)) as threads:
        started = looked = time.perf_counter()
        running = list(map(threads.submit, works))
        while wait(running, _SECONDS_PER_LOOK).not_done:
            with suppress(TkrError):  # the index may be still starting
                is_held = bool(server.request("GET", f"{server.meta}/_doc/lock", allow=[404]))
                held += is_held * (time.perf_counter() - looked)
            looked = time.perf_counter()
    return [each.result() for each in running], time.perf_counter() - started, held


def time_elasticsearch(corpus: str, store: Path, location: str) -> None:
    print(f"raw bulk load: {(raw := raw_bulk_rate(store, location)):,.0f} posts/s", flush=True)
    [(rate, figures)], seconds, held = _watching_the_lock(
        location, [partial(measure_index, corpus, location)]
    )
    print(f"tkr index, Elasticsearch: {figures}; {rate / raw:.2f}x")
    print(f"one writer: {held / seconds:.1%} of its time under the lock")
    server = Server(parse_address(location))
    indices = f"{server.posts},{server.pool},{server.meta}"
    server.request("POST", f"{indices}/_flush")
    size = server.request("GET", f"{indices}/_stats/store")["_all"]["primaries"]["store"]["size_in_bytes"]
    print(
        f"on disk: SQLite {store.stat().st_size / 1e6:,.0f} MB, Elasticsearch {size / 1e6:,.0f} MB",
        flush=True,
    )


def time_writers(store: Path, location: str, folder: Path) -> None:
    """Deals the store's posts out to four writers, which index them at once, and compares the result with it.

    Each gets every fourth post, so that they share as many hashtags as they can.
    """
    expected, files = Corpus(store), [folder / f"part-{at}.jsonl" for at in range(_WRITERS)]
    with ExitStack() as opened:
        for file, post in zip(cycle([opened.enter_context(each.open("wb")) for each in files]), expected):
            file.write(orjson.dumps(post.as_json()) + b"\n")
    found, stats = Corpus(location, create=True), expected.stats()
    commands = [partial(tkr, "index", file, "--store", location, "--workers", 1, "--json") for file in files]
    runs, seconds, held = _watching_the_lock(location, commands)
    share = f"{held / sum(run.seconds for run in runs):.1%} of their time under the lock"
    print(f"{_WRITERS} writers: {stats.posts / seconds:,.0f} posts/s, {share}")
    print(f"one of them held it for {held / seconds:.1%} of the run")
    every = [each.hashtag for each in expected.hashtags(10_000)]
    hashtags = {*every[:_COMPARED], *every[:: len(every) // _COMPARED + 1]}
    same = sum(
        found.concepts(tag, 20, related=0) == expected.concepts(tag, 20, related=0) for tag in hashtags
    )
    print(f"{same} of {len(hashtags)} hashtags have the same top 20 as in SQLite", flush=True)
    if same < len(hashtags) or found.stats() != stats:
        sys.exit(f"The stores differ: {found.stats()} and {stats}.")
    server = Server(parse_address(location))
    server.request("DELETE", f"{server.posts},{server.pool},{server.meta}")
