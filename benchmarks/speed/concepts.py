"""A hashtag's top 8 beside `significant_terms`, and `tkr concepts` beside the imports that it needs."""

import random
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median

import numpy

from tkr_search import Corpus
from tkr_search.indexing.batches import batched
from tkr_search.indexing.stores.elastic.clients import parse_address
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.rows import split_list

_SIZES = ((1, 9), (10, 99), (100, 999), (1000, 10**9))
_HASHTAGS_PER_SIZE = 40
_STARTS_PER_ROUND = 5


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _sample(corpus: Corpus) -> list[str]:
    """Hashtags to time: equally many of each size, since nearly all hashtags are tiny."""
    every, dice = corpus.hashtags(10_000), random.Random(0)
    bands = ([each.hashtag for each in every if low <= each.posts <= high] for low, high in _SIZES)
    return [tag for band in bands if band for tag in dice.choices(band, k=_HASHTAGS_PER_SIZE)]


def _load_rival_index(server: Server, rival: str, store: Path) -> None:
    """Fills an index for `significant_terms`. Ours leaves concepts unsearchable, which would slow it."""
    fields = ("hashtags", "concepts")
    server.request("PUT", rival, {"mappings": {"properties": {name: {"type": "keyword"} for name in fields}}})
    with closing(sqlite3.connect(store)) as db:
        for rows in batched(db.execute("SELECT hashtags, concepts FROM texts"), 5000):
            documents = (dict(zip(fields, map(split_list, row), strict=True)) for row in rows)
            server.bulk([{"_index": rival, "_source": document} for document in documents])
    server.refresh(rival)


def time_top_concepts(store: Path, location: str, rounds: int) -> None:
    """Prints the times of a hashtag's top 8. As many rounds again come first, to warm up."""
    server, sqlite = Server(parse_address(location)), Corpus(store)
    _load_rival_index(server, rival := f"{server.posts}-rival", store)
    server.request("PUT", f"{rival},{server.posts},{server.pool}/_settings", {"requests.cache.enable": False})
    aggregation = {"top": {"significant_terms": {"field": "concepts", "size": 8}}}
    systems: dict[str, Callable[[str], object]] = {
        "significant_terms": lambda tag: server.search(
            rival, query={"term": {"hashtags": tag}}, aggs=aggregation
        ),
        "top 8, SQLite": partial(sqlite.concepts, related=0),
        "top 8, Elasticsearch": partial(Corpus(location).concepts, related=0),
    }
    hashtags = _sample(sqlite)
    for name, top in systems.items():
        times = [_seconds(partial(top, tag)) for tag in hashtags * 2 * rounds]
        middle, tail = 1000 * numpy.percentile(times[-rounds * len(hashtags) :], [50, 95])
        print(f"{name}: median {middle:.1f} ms, p95 {tail:.1f} ms", flush=True)
    server.request("DELETE", rival)


def time_command(store: Path, rounds: int) -> None:
    [largest] = Corpus(store).hashtags(1)
    commands = [
        [sys.executable, "-c", "import typer, rich.table"],
        [sys.executable, "-m", "tkr_search", "concepts", largest.hashtag, "--store", str(store)],
    ]
    runs = [partial(subprocess.run, command, check=True, capture_output=True) for command in commands]
    times = (map(_seconds, runs) for _ in range(_STARTS_PER_ROUND * rounds))
    imports, ours = map(median, zip(*times, strict=True))
    print(f"import typer, rich.table: {1000 * imports:.0f} ms")
    print(f"tkr concepts {largest.hashtag}: {1000 * ours:.0f} ms, {ours / imports:.1f}x its time", flush=True)
