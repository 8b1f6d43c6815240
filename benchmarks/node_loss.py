"""Indexes into three Elasticsearch nodes, kills one on the way, and compares the result with SQLite's.

python -m benchmarks.node_loss CORPUS SQLITE_STORE      (the store must hold that corpus and no more)
"""

import os
import random
import subprocess
import sys
import time

from scripts.search_server import Cluster
from tkr_search import Corpus
from tkr_search.indexing.stores.elastic.clients import parse_address
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.protocol import Selection

_LARGEST, _OTHERS, _K = 200, 300, 20
_STORE_NAME = "corpus"


def _posts_written(server: Server) -> int:
    stats = server.request("GET", f"{server.posts}/_stats/indexing", allow=[404])
    return stats.get("_all", {}).get("primaries", {}).get("indexing", {}).get("index_total", 0)


def _master_port(server: Server) -> str:
    [node] = server.request("GET", "_nodes/_master/http")["nodes"].values()
    return node["http"]["publish_address"].rpartition(":")[2]


def index_losing_the_master(corpus: str, cluster: Cluster, kill_after: int) -> str:
    location = f"http://{','.join(url.removeprefix('http://') for url in cluster.urls)}/{_STORE_NAME}"
    command = [sys.executable, "-m", "tkr_search", "index", corpus, "--store", location, "--json"]
    server = Server(parse_address(location))
    with subprocess.Popen(
        command, env=os.environ | {"TKR_ES_SHARDS": "3", "TKR_ES_REPLICAS": "1"}
    ) as indexing:
        while (written := _posts_written(server)) < kill_after and indexing.poll() is None:
            time.sleep(0.5)
        if indexing.poll() is not None:
            sys.exit("Indexing ended before a node was killed.")
        port = _master_port(server)
        cluster.stop_node(next(at for at, url in enumerate(cluster.urls) if url.endswith(f":{port}")))
        print(f"Killed the master node after {written:,} posts.", flush=True)
    if indexing.returncode:
        sys.exit("Indexing failed.")
    return location


def main(corpus: str, store: str) -> None:
    sqlite = Corpus(store)
    stats = sqlite.stats()
    every = [tag for tag, _ in sqlite.store.hashtags(Selection(), stats.hashtags)]
    rest = every[_LARGEST:]
    hashtags = every[:_LARGEST] + random.Random(0).sample(rest, min(_OTHERS, len(rest)))
    with Cluster(nodes=3, heap="1g") as cluster:
        survivors = Corpus(index_losing_the_master(corpus, cluster, stats.posts // 3))
        same = sum(survivors.concepts(tag, _K) == sqlite.concepts(tag, _K) for tag in hashtags)
        print(f"SQLite: {stats}\nTwo nodes left: {(left := survivors.stats())}")
    print(f"{same} of {len(hashtags)} hashtags have the same top {_K}, with the same counts and scores.")
    if same < len(hashtags) or left != stats:
        sys.exit("The stores differ.")


if __name__ == "__main__":
    main(*sys.argv[1:])
