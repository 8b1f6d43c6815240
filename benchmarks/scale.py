"""Ten times the posts: the rate and memory of indexing, look-ups, a small addition, and bulk answering.

python -m benchmarks.scale CORPUS FOLDER [--server URL] [--posts N] [--only index|look-up|add|answer]...

The larger store has N posts, grown from the corpus, and the smaller one every tenth of them. FOLDER takes
about 2 GB for each million. The stores are SQLite files there, or on the server; `index` must come first.
"""

import argparse
import re
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count, islice
from pathlib import Path
from statistics import median
from typing import Any
from zlib import crc32

import orjson
import transformers

from benchmarks.baselines.one_by_one import STOCK
from benchmarks.processes import tkr
from benchmarks.speed.indexing import measure_index
from tkr_search import Corpus
from tkr_search.indexing.batches import batched
from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.post import Post
from tkr_search.indexing.text.analysis import analyze
from tkr_search.indexing.text.cleanup import clean
from tkr_search.models.hub import load_config, load_tokenizer

_RENAMEABLE = re.compile(r"[#@]\w+|[A-Za-z]{6,}")
_SYLLABLES = "ba de fi go ku la me ni po ru".split()
_ONE_IN = {"#": 2, "@": 2}
_ONE_WORD_IN = 20
_PROBE_POSTS, _ROUNDS = 1000, 3
_FIELD, _HASHTAG, _DAY = "batch=probe", "LookUpProbe", "2031-05-06"
_LOOK_UPS: dict[str, Callable[[Corpus], object]] = {
    "search by a field": lambda corpus: corpus.search(where=_FIELD),
    "search by a field and a language": lambda corpus: corpus.search(where=_FIELD, language="en"),
    "count a field's posts by author": lambda corpus: corpus.count("author", where=_FIELD),
    "count a day's posts by mention": lambda corpus: corpus.count("mention", since=_DAY, until=_DAY),
    "brief of a hashtag": lambda corpus: corpus.brief(_HASHTAG, models=False),
    **{
        f"broad search for {query!r}": partial(Corpus.search, query=query, broad=True)
        for query in ("helicopter crash glasgow", "people need help after the storm", "obama")
    },
    "count the whole store by language": lambda corpus: corpus.count("language"),
    "count the whole store by day": lambda corpus: corpus.count("day"),
}
PARTS = ("index", "look-up", "add", "answer")
_QUESTIONS_PER_POST = 10
_UNUSED_ROUND = 99


def _renamed(ending: str, word: str) -> str:
    is_chosen = crc32(f"{ending}{word.lower()}".encode()) % _ONE_IN.get(word[0], _ONE_WORD_IN) == 0
    return word + ending if is_chosen else word


def grown_posts(corpus: str, first_round: int = 1) -> Iterator[dict[str, Any]]:
    """The corpus's posts, round after round without end, with new ids.

    Each round renames some hashtags, handles and words, so the vocabulary grows, and adds a word, so no text
    is a copy.
    """
    posts = [post for post in read_posts([corpus]) if isinstance(post, Post)]
    for number in count(first_round):
        ending = "".join(_SYLLABLES[int(digit)] for digit in f"{number:02}")
        rename = cache(partial(_renamed, ending))
        for at, post in enumerate(posts):
            text = _RENAMEABLE.sub(lambda word, rename=rename: rename(word[0]), post.text)
            fields = {"author": post.author, "created_at": post.created_at, "lang": post.lang}
            yield {**post.fields, "id": f"r{number}-{at}", "text": f"{text} {ending}", **fields}


def write_lines(path: Path, records: Iterator[dict[str, Any]]) -> Path:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(record) + b"\n" for record in records)
    return path


def _seconds(look_up: Callable[[Corpus], object], corpus: Corpus) -> float:
    started = time.perf_counter()
    look_up(corpus)
    return time.perf_counter() - started


def time_look_ups(stores: list[str]) -> None:
    """Prints the time of each look-up in each store. One that reads only its own posts takes as long in all.

    Each store first gets the same 1,000 posts, with a field, a hashtag and a day of their own.
    """
    corpora = list(map(Corpus, stores))
    own = {"batch": "probe", "lang": "en", "created_at": f"{_DAY}T12:00:00Z"}
    hits = corpora[0].search("flood", _PROBE_POSTS, sort="oldest", copies=False)
    for corpus in corpora:
        corpus.add(
            {"id": f"probe-{at}", "text": f"{hit.text} #{_HASHTAG}", "author": f"user{at % 90}", **own}
            for at, hit in enumerate(hits)
        )
    for name, look_up in _LOOK_UPS.items():
        times = [[_seconds(look_up, corpus) for corpus in corpora] for _ in range(1 + _ROUNDS)]
        small, large = (1000 * median(own) for own in zip(*times[1:], strict=True))
        print(f"{name}: {small:,.0f} ms, {large:,.0f} ms; {large / small:.1f}x", flush=True)


def grown_files(corpus: str, folder: Path, posts: int) -> list[Path]:
    """A file of every tenth of that many grown posts, and one of them all."""
    tenth, whole = (folder / f"{name}-{posts}.jsonl" for name in ("tenth", "whole"))
    if not whole.exists():
        part = write_lines(whole.with_suffix(".part"), islice(grown_posts(corpus), posts))
        with part.open("rb") as lines, tenth.open("wb") as file:
            file.writelines(islice(lines, 0, None, 10))
        part.rename(whole)
    return [tenth, whole]


def time_indexing(sources: list[Path], stores: list[str]) -> None:
    for source, store in zip(sources, stores, strict=True):
        (_, figures), stats = measure_index(source, store), Corpus(store).stats()
        size = (
            f", {Path(store).stat().st_size / stats.posts:.0f} bytes a post" if Path(store).exists() else ""
        )
        counts = f"{stats.posts:,} posts, {stats.hashtags:,} hashtags"
        print(f"{counts}: {figures}{size}", flush=True)


def time_additions(corpus: str, stores: list[str], size: int) -> None:
    """Prints the time to add `size` posts, drawn from all of the corpus. A first batch warms up."""
    posts = list(islice(grown_posts(corpus, _UNUSED_ROUND), 0, 60 * 6 * size, 60))
    batches = [posts[first::6] for first in range(6)]
    for post in posts:  # else only the first store would pay for new words
        analyze(clean(post["text"] or ""))
    for opened in map(Corpus, stores):
        seconds = []
        for batch in batches:
            started = time.perf_counter()
            opened.add(batch)
            seconds.append(time.perf_counter() - started)
        print(f"{size:,} posts added to {opened.stats().posts:,}: {median(seconds[1:]):.2f} s", flush=True)


def tiny_reader(folder: Path) -> Path:
    config = load_config(STOCK)
    config.update(
        {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    )
    transformers.AutoModelForQuestionAnswering.from_config(config).save_pretrained(folder)
    load_tokenizer(STOCK).save_pretrained(folder)
    return folder


def measure_answers(corpus: str, folder: Path, store: str, size: int) -> None:
    """Prints the memory of `tkr answer` as it works through `size` questions, with a tiny reader."""
    posts = islice(grown_posts(corpus), 0, 3 * size, 3 * _QUESTIONS_PER_POST)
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
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--added", type=int, default=1000, help="posts in a small addition")
    parser.add_argument("--questions", type=int, default=100_000)
    parser.add_argument("--only", action="append", choices=PARTS)
    arguments = parser.parse_args()
    corpus, folder, parts = arguments.corpus, arguments.folder, arguments.only or PARTS
    folder.mkdir(parents=True, exist_ok=True)
    stores = [f"{arguments.server or folder}/{name}.db" for name in ("tenth", "grown")]
    if "index" in parts:
        time_indexing(grown_files(corpus, folder, arguments.posts), stores)
    if "look-up" in parts:
        time_look_ups(stores)
    if "add" in parts:
        time_additions(corpus, stores, arguments.added)
    if "answer" in parts:
        measure_answers(corpus, folder, stores[1], arguments.questions)


if __name__ == "__main__":
    main()
