"""Times indexing, concepts and answers, each beside its baselines and an earlier commit.

python -m benchmarks.speed CORPUS TWEETQA_FOLDER [--only PART]... [--against COMMIT]
"""

import argparse
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import answers, concepts, indexing
from benchmarks.speed.release import LATEST, Release
from scripts.search_server import Cluster

PARTS = ("sqlite", "elasticsearch", "writers", "concepts", "ask", "answer")


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__.partition("\n")[0])
    add = parser.add_argument
    add("corpus")
    add("tweetqa", type=Path, help="the folder of train.json and dev.json")
    add("--only", action="append", choices=PARTS)
    add("--against", default=LATEST, metavar="COMMIT", help="the commit to compare with; default %(default)s")
    add("--keep", type=Path, metavar="FOLDER", help="keep the SQLite stores and the answers here")
    add("--server", metavar="http://HOST:PORT/NAME", help="a new store; by default a server is started")
    add("--reader", default="default", help="a SQuAD model, for the baseline as well")
    add("--rounds", type=int, default=3, help="timed rounds of each short measurement")
    return parser


def main() -> None:
    given = parser().parse_args()
    parts = given.only or PARTS
    with TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch)
        store, release = folder / "corpus.db", Release(given.against, folder)
        if "sqlite" in parts or not (store.exists() and release.store.exists()):
            indexing.time_sqlite(given.corpus, store, release)
        if {"elasticsearch", "writers", "concepts"}.intersection(parts):
            with ExitStack() as running:
                location = given.server or f"{running.enter_context(Cluster(heap='2g')).url}/corpus"
                if "elasticsearch" in parts or "concepts" in parts:
                    indexing.time_elasticsearch(given.corpus, store, location)
                if "writers" in parts:
                    indexing.time_writers(store, f"{location}-writers", Path(scratch))
                if "concepts" in parts:
                    concepts.time_top_concepts(store, location, given.rounds)
        if "concepts" in parts:
            concepts.time_command(store, given.rounds)
        if "ask" in parts or "answer" in parts:
            commands = answers.commands(given.tweetqa, store, release, given.reader, Path(scratch))
            if "ask" in parts:
                answers.time_one_question(*commands, given.rounds)
            if "answer" in parts:
                answers.time_tweetqa_dev(*commands, given.tweetqa / "dev.json", given.reader, folder)


if __name__ == "__main__":
    main()
