"""How much of what happened a brief tells, beside other ways to choose posts; and its time.

python -m benchmarks.briefs POSTS REFERENCES [THREADS NUGGETS]

POSTS has records with `event` and `retweet_count`. REFERENCES has, for each `event`, the sentences of a
`reference`. A score is ROUGE recall of the first 200 words, with its 95% interval over the events.
THREADS has records with `event`. NUGGETS has, for each `event`, its developments as `nuggets`: a post
tells one if it holds a form from each list of `all_of`.
"""

import json
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.processes import tkr
from tkr_search import Corpus, Post
from tkr_search.evaluation.significance import bootstrap_mean
from tkr_search.indexing.text.cleanup import clean

_WORDS_READ = 200
_POSTS_TIMED = 10_000


def rouge_recall(texts: list[str], reference: list[str], n: int) -> float:
    def runs(lines: list[str], limit: int | None) -> Counter[tuple[str, ...]]:
        words = re.findall("[a-z0-9]+", re.sub(r"https?://\S+", "", " ".join(lines).lower()))[:limit]
        return Counter(tuple(words[at : at + n]) for at in range(len(words) - n + 1))

    wanted = runs(reference, None)
    return 100 * (runs(texts, _WORDS_READ) & wanted).total() / wanted.total()


def lex_rank(texts: list[str]) -> list[str]:
    """Sorts the texts by PageRank over the pairs whose TF-IDF cosine is above 0.1 (Erkan and Radev, 2004)."""
    vectors = TfidfVectorizer().fit_transform(texts)
    links = (vectors @ vectors.T > 0.1).toarray() | numpy.eye(len(texts), dtype=bool)
    steps, rank = links / links.sum(axis=1, keepdims=True), numpy.full(len(texts), 1 / len(texts))
    for _ in range(50):
        rank = 0.15 / len(texts) + 0.85 * rank @ steps
    return [texts[at] for at in numpy.argsort(-rank, kind="stable")]


def rankings(corpus: Corpus, event: str) -> Iterator[tuple[str, list[str]]]:
    """Each method's name, and the event's posts in the order in which it would show them."""

    def distinct(posts: list[Post]) -> list[str]:
        return list(dict.fromkeys(clean(post.text) for post in posts))

    posts = list(corpus.posts(where={"event": event}))
    yield "at random", distinct(random.Random(0).sample(posts, len(posts)))
    yield "most shared", distinct(sorted(posts, key=lambda post: -float(post.fields.get("retweet_count", 0))))
    yield "LexRank", lex_rank(distinct(posts))
    yield "tkr brief", [post.text for post in corpus.brief(where={"event": event}, models=False).posts]


def _time_commands(corpus: Corpus, folder: Path) -> None:
    some = random.Random(0).sample(posts := list(corpus), min(len(posts), _POSTS_TIMED))
    (path := folder / "some.jsonl").write_text("\n".join(json.dumps(post.as_json()) for post in some))
    for command in (("index", path), ("brief", "--no-models")):
        seconds = tkr(*command, "--store", folder / "some.db").seconds
        print(f"tkr {command[0]} of {len(some):,} posts: {seconds:.1f} s")


def _print_developments(threads: str, nuggets: str, folder: Path) -> None:
    with Corpus(folder / "threads.db", create=True) as corpus:
        corpus.index(threads)
        for record in map(json.loads, Path(nuggets).read_text().splitlines()):
            start, brief = time.process_time(), corpus.brief(where={"event": record["event"]})
            seconds, texts = time.process_time() - start, [post.text.lower() for post in brief.posts]
            told = sum(
                any(all(any(form in text for form in forms) for forms in each["all_of"]) for text in texts)
                for each in record["nuggets"]
            )
            figures = {each.what: each.values[-1].value for each in brief.figures}
            print(
                f"{record['event']}: {told} of {len(record['nuggets'])} developments, "
                f"{len(brief.disputes)} disputed, figures {figures}, {seconds:.0f} s of CPU"
            )


def main(posts: str, references: str, threads: str | None = None, nuggets: str | None = None) -> None:
    scores = defaultdict(list)
    with TemporaryDirectory() as folder, Corpus(Path(folder, "events.db"), create=True) as corpus:
        corpus.index(posts)
        for record in map(json.loads, Path(references).read_text().splitlines()):
            for name, texts in rankings(corpus, record["event"]):
                scores[name].append([rouge_recall(texts, record["reference"], n) for n in (1, 2)])
        for name, own in scores.items():
            means = (
                "{:.1f} ({:.1f} to {:.1f})".format(*bootstrap_mean(each)) for each in zip(*own, strict=True)
            )
            print("{:12} ROUGE-1 {}  ROUGE-2 {}".format(name, *means))
        _time_commands(corpus, Path(folder))
        if threads and nuggets:
            _print_developments(threads, nuggets, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
