"""`tkr index` beside the paper's recipe taken literally, and beside a bare bulk load."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import elasticsearch
import orjson
import spacy
import wordsegment

from benchmarks.processes import Measured, tkr
from benchmarks.speed.release import Release
from tkr_search.indexing.batches import batched
from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.elastic import schema
from tkr_search.indexing.stores.elastic.clients import parse_address
from tkr_search.indexing.stores.elastic.schema import document_id, to_document
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.sqlite.queries import POST_COLUMNS, to_hit
from tkr_search.indexing.text.cleanup import without_links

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
    rate = orjson.loads(run.output)["read"] / run.seconds
    memory = f"{run.megabytes:,.0f} MB, {run.largest_child:,.0f} of them in a worker"
    return rate, f"{rate:,.0f} posts/s, {memory}, {run.serial_share:.0%} in the first process"


def time_sqlite(corpus: str, store: Path, release: Release) -> None:
    print(f"spaCy and wordsegment on every token: {(literal := literal_rate(corpus)):,.0f} posts/s")
    for name, command, path in (
        ("tkr index", tkr, store),
        (f"tkr index of {release.commit}", release.tkr, release.store),
    ):
        path.unlink(missing_ok=True)
        rate, figures = measure_index(corpus, path, command)
        print(f"{name}, SQLite: {figures}; {rate / literal:.1f}x", flush=True)


def _ready_lines(store: Path) -> Iterator[bytes]:
    """The very documents that `tkr index` would send."""
    query = f"""SELECT {POST_COLUMNS}, fingerprint, hashtags, concepts, terms, 0
        FROM posts JOIN texts ON texts.id = text_id"""
    with closing(sqlite3.connect(store)) as db:
        for post, analysis, _ in map(to_hit, db.execute(query)):
            lines = {"index": {"_id": document_id(post.key)}}, to_document(post, analysis)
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


def time_elasticsearch(corpus: str, store: Path, location: str) -> None:
    raw, (rate, figures) = raw_bulk_rate(store, location), measure_index(corpus, location)
    print(f"raw bulk load: {raw:,.0f} posts/s")
    print(f"tkr index, Elasticsearch: {figures}; {rate / raw:.2f}x")
    server = Server(parse_address(location))
    indices = f"{server.posts},{server.pool},{server.meta}"
    server.request("POST", f"{indices}/_flush")
    size = server.request("GET", f"{indices}/_stats/store")["_all"]["primaries"]["store"]["size_in_bytes"]
    print(
        f"on disk: SQLite {store.stat().st_size / 1e6:,.0f} MB, Elasticsearch {size / 1e6:,.0f} MB",
        flush=True,
    )
