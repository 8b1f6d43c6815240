"""The same look-ups in stores of different sizes. One that reads only its own posts takes as long in each."""

import time
from collections.abc import Callable
from statistics import median

from tkr_search import Corpus

_POSTS, _ROUNDS = 1000, 3
_FIELD, _HASHTAG, _DAY = "batch=probe", "LookUpProbe", "2031-05-06"
_LOOK_UPS: dict[str, Callable[[Corpus], object]] = {
    "search by a field": lambda corpus: corpus.search(where=_FIELD),
    "search by a field and a language": lambda corpus: corpus.search(where=_FIELD, language="en"),
    "count a field's posts by author": lambda corpus: corpus.count("author", where=_FIELD),
    "count a day's posts by mention": lambda corpus: corpus.count("mention", since=_DAY, until=_DAY),
    "brief of a hashtag": lambda corpus: corpus.brief(_HASHTAG),
    "broad search of the whole store": lambda corpus: corpus.search("helicopter crash glasgow", broad=True),
    "count the whole store by language": lambda corpus: corpus.count("language"),
    "count the whole store by day": lambda corpus: corpus.count("day"),
}


def _seconds(look_up: Callable[[Corpus], object], corpus: Corpus) -> float:
    started = time.perf_counter()
    look_up(corpus)
    return time.perf_counter() - started


def compare(stores: list[str]) -> None:
    """Each store first gets the same 1,000 posts, with a field, a hashtag and a day of their own."""
    corpora = list(map(Corpus, stores))
    own = {"batch": "probe", "lang": "en", "created_at": f"{_DAY}T12:00:00Z"}
    hits = corpora[0].search("flood", _POSTS, sort="oldest", copies=False)
    for corpus in corpora:
        corpus.add(
            {"id": f"probe-{at}", "text": f"{hit.text} #{_HASHTAG}", "author": f"user{at % 90}", **own}
            for at, hit in enumerate(hits)
        )
    for name, look_up in _LOOK_UPS.items():
        times = ([_seconds(look_up, corpus) for _ in range(1 + _ROUNDS)] for corpus in corpora)
        print(f"{name}: {', '.join(f'{1000 * median(own[1:]):,.0f} ms' for own in times)}", flush=True)
