"""Ten times the corpus: the rate and memory of indexing, look-ups, a small addition, and bulk answering.

python -m benchmarks.scale CORPUS FOLDER [--server URL] [--posts N] [--only index|look-up|add|answer]...

FOLDER takes about 7 GB. The stores are SQLite files there, or on the server; `index` must come first.
"""

import argparse
import time
from itertools import islice
from pathlib import Path
from statistics import median

import orjson
import transformers

from benchmarks import look_ups
from benchmarks.baselines.one_by_one import STOCK
from benchmarks.grown_corpus import grown_posts, write_lines
from benchmarks.processes import tkr
from benchmarks.speed.indexing import indexed
from tkr_search import Corpus
from tkr_search.indexing.batches import batched
from tkr_search.indexing.text.analysis import analyze
from tkr_search.indexing.text.cleanup import clean
from tkr_search.models.hub import load_config, load_tokenizer

PARTS = ("index", "look-up", "add", "answer")
_ADDED, _QUESTIONS = 1000, 100_000
_QUESTIONS_PER_POST = 10
_UNUSED_ROUND = 99


def grown_file(corpus: str, folder: Path, posts: int) -> Path:
    path = folder / f"posts-{posts}.jsonl"
    if not path.exists():
        write_lines(path.with_suffix(".part"), islice(grown_posts(corpus), posts)).rename(path)
    return path


def index(sources: list[str | Path], stores: list[str]) -> None:
    for source, store in zip(sources, stores, strict=True):
        (_, figures), stats = indexed(source, store), Corpus(store).stats()
        size = (
            f", {Path(store).stat().st_size / stats.posts:.0f} bytes a post" if Path(store).exists() else ""
        )
        counts = f"{stats.posts:,} posts, {stats.hashtags:,} hashtags"
        print(f"{counts}: {figures}{size}", flush=True)


def add(corpus: str, stores: list[str]) -> None:
    """Batches spread evenly over the corpus's topics. The first warms the store up."""
    posts = list(islice(grown_posts(corpus, _UNUSED_ROUND), 0, 60 * 6 * _ADDED, 60))
    batches = [posts[first::6] for first in range(6)]
    for post in posts:  # else only the first store would pay for new words
        analyze(clean(post["text"] or ""))
    for opened in map(Corpus, stores):
        seconds = []
        for batch in batches:
            started = time.perf_counter()
            opened.add(batch)
            seconds.append(time.perf_counter() - started)
        print(f"{_ADDED:,} posts added to {opened.stats().posts:,}: {median(seconds[1:]):.2f} s", flush=True)


def tiny_reader(folder: Path) -> Path:
    config = load_config(STOCK)
    config.update(
        {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    )
    transformers.AutoModelForQuestionAnswering.from_config(config).save_pretrained(folder)
    load_tokenizer(STOCK).save_pretrained(folder)
    return folder


def answer(corpus: str, folder: Path, store: str) -> None:
    posts = islice(grown_posts(corpus), 0, 3 * _QUESTIONS, 3 * _QUESTIONS_PER_POST)
    records = (
        {"id": f"{post['id']}-{number}", "question": f"What is point {number}?", "tweet": post["text"]}
        for post in posts
        for number in range(_QUESTIONS_PER_POST)
    )
    questions, output = write_lines(folder / "questions.jsonl", records), folder / "answers.jsonl"
    options = ("--store", store, "--reader", tiny_reader(folder / "tiny"), "--fast", "--overwrite")
    run = tkr("answer", questions, "-o", output, *options)
    with output.open("rb") as lines:
        answered = len({orjson.loads(line)["qid"] for line in lines})
    peaks = ", ".join(f"{max(tenth):,.0f}" for tenth in batched(run.memory, len(run.memory) // 10 + 1))
    print(f"{answered:,} questions answered; peak MB in each tenth of the run: {peaks}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--server")
    parser.add_argument("--posts", type=int, default=4_000_000)
    parser.add_argument("--only", action="append", choices=PARTS)
    arguments = parser.parse_args()
    corpus, folder, parts = arguments.corpus, arguments.folder, arguments.only or PARTS
    folder.mkdir(parents=True, exist_ok=True)
    stores = [f"{arguments.server or folder}/{name}.db" for name in ("corpus", "grown")]
    if "index" in parts:
        index([corpus, grown_file(corpus, folder, arguments.posts)], stores)
    if "look-up" in parts:
        look_ups.compare(stores)
    if "add" in parts:
        add(corpus, stores)
    if "answer" in parts:
        answer(corpus, folder, stores[1])


if __name__ == "__main__":
    main()
