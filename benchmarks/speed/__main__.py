"""python -m benchmarks.speed CORPUS TWEETQA_FOLDER [--only PART]... [--keep FOLDER]

The parts are sqlite, elasticsearch, concepts, ask and answer. It starts its own server. With --keep, the
SQLite stores and the answers stay in that folder.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.speed import answering, concepts, indexing
from scripts.search_server import Cluster

PARTS = ("sqlite", "elasticsearch", "concepts", "ask", "answer")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("tweetqa", type=Path)
    parser.add_argument("--only", action="append", choices=PARTS)
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    parts = arguments.only or PARTS
    with tempfile.TemporaryDirectory() as scratch:
        store = (arguments.keep or Path(scratch)) / "corpus.db"
        if "sqlite" in parts or not store.exists():
            indexing.into_sqlite(arguments.corpus, store, Path(scratch))
        if "elasticsearch" in parts or "concepts" in parts:
            with Cluster(heap="2g") as cluster:
                url = indexing.into_elasticsearch(arguments.corpus, store, cluster.url)
                if "concepts" in parts:
                    concepts.of_hashtags(store, url)
            if "concepts" in parts:
                concepts.as_command(store)
        if "ask" in parts or "answer" in parts:
            commands = answering.commands(arguments.tweetqa, store, Path(scratch))
            if "ask" in parts:
                answering.one_question(*commands)
            if "answer" in parts:
                answering.tweetqa_dev(*commands, arguments.tweetqa / "dev.json", store.parent)


if __name__ == "__main__":
    main()
