"""What every store does. tests/indexing/stores/test_contract.py holds them to it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from operator import attrgetter
from typing import Literal, NamedTuple, Protocol

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Analysis, AnalyzedPost, Post
from tkr_search.indexing.text import ANALYSIS_VERSION
from tkr_search.indexing.text.spelling import best_spelling, concept_key, readable

Outcome = Literal["indexed", "duplicates", "replaced"]
Interval = Literal["month", "day", "hour"]


class Selection(NamedTuple):
    """The posts that meet every condition given. Both ends of the period are included."""

    hashtag: str | None = None
    terms: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None

    @property
    def is_whole_hashtag(self) -> bool:
        return self.hashtag is not None and self == Selection(self.hashtag)


class Stats(NamedTuple):
    """`settled` is false while counts lag behind posts, during or after an unfinished write."""

    posts: int
    hashtags: int
    posts_of_largest_hashtag: int
    format_version: int
    analysis_version: int
    settled: bool = True


class ConceptCount(NamedTuple):
    key: str
    concept: str
    texts: int


class Counts(NamedTuple):
    """How many posts a selection has, how many distinct texts, and how many of those hold each concept.

    `total` is the sum over all concepts, N of Eq. 2. `concepts` has the most frequent first, ties in order
    of key. Unless `complete`, the rarer ones are left out.
    """

    posts: int = 0
    texts: int = 0
    total: int = 0
    concepts: Sequence[ConceptCount] = ()
    complete: bool = True


class Hit(NamedTuple):
    """A post that a search found. A higher `score` is a better match."""

    post: Post
    analysis: Analysis
    score: float


class Writer(Protocol):
    def add(self, batch: Sequence[AnalyzedPost]) -> Counter[Outcome]: ...

    def remove(self, ids: Collection[str] = (), authors: Collection[str] = ()) -> int: ...


class Store(Protocol):
    name: str

    def writer(self, *, rebuild: bool = False) -> AbstractContextManager[Writer]:
        """Opens the store for changes, once other writers are done. With `rebuild` its counts start from
        nothing, and the caller must add every post of `scan` again."""

    def snapshot(self) -> AbstractContextManager[object]:
        """Reads within it agree with each other, unless `Stats.settled` is false."""

    def stats(self) -> Stats: ...

    def count_concepts(self, selection: Selection, at_least: int) -> Counts:
        """The selection's numbers of posts and texts, and the counts of its most frequent concepts:
        `at_least` so many, if it has them. Asking for 0 is a cheap way to a hashtag's size."""

    def pool_counts(self, concept_keys: Sequence[str]) -> list[int]:
        """For each concept, the number of hashtags whose posts hold it: |p| of Eq. 2."""

    def term_counts(self, terms: Sequence[str]) -> list[int]:
        """For each search term, the number of distinct texts that hold it."""

    def hashtags(self, selection: Selection, limit: int, prefix: str = "") -> list[tuple[str, int]]:
        """Hashtags and their numbers of posts within the selection, by number, then name."""

    def count_hashtags(self, selection: Selection) -> Counter[str]:
        """The number of posts of every hashtag within the selection."""

    def timeline(self, selection: Selection, interval: Interval) -> dict[str, int]:
        """Numbers of posts, in order of time, keyed as "2013-06", "2013-06-21" or "2013-06-21T04"."""

    def search(
        self, selection: Selection, limit: int, *, copies: bool = False, newest_first: bool = False
    ) -> list[Hit]:
        """The selection's posts, by the store's own BM25 of its terms. Without terms, or with `newest_first`,
        they come by time and score 0. Unless `copies`, each text is there once, as its earliest post."""

    def rank(self, selection: Selection, weights: Mapping[str, int], limit: int) -> list[Hit]:
        """The selection's texts that hold any term of `weights`, each as its earliest post.

        A text scores the sum of the weights of the terms that it holds. They are whole numbers, so that
        every store gives the same scores in the same order.
        """

    def copies(self, selection: Selection, fingerprints: Sequence[str], limit: int) -> list[AnalyzedPost]:
        """The selection's posts that have those texts: in the order of `fingerprints`, then of time."""

    def scan(self) -> Iterator[Post]: ...

    def close(self) -> None: ...


def merge_spellings(counted: Iterable[tuple[str, int]]) -> list[ConceptCount]:
    """Adds up the counts of spellings that are one concept, such as "new york" and "newyork"."""
    by_key = defaultdict(list)
    for entry in counted:
        by_key[concept_key(entry[0])].append(entry)
    merged = [
        ConceptCount(key, readable(own[0][0]), own[0][1])
        if len(own) == 1
        else ConceptCount(key, best_spelling(own), sum(count for _, count in own))
        for key, own in sorted(by_key.items())
    ]
    return sorted(merged, key=attrgetter("texts"), reverse=True)


def count_texts(texts: Iterable[tuple[str, int]]) -> Counts:
    """Each of `texts` is a pair: its concepts joined by tabs, and the number of posts that have it."""
    counts: Counter[str] = Counter()
    posts = distinct = 0
    for concepts, copies in texts:
        counts.update(concepts.split("\t") if concepts else ())
        posts, distinct = posts + copies, distinct + 1
    return Counts(posts, distinct, counts.total(), merge_spellings(counts.items()))


def author_key(author: str | None) -> str | None:
    return author.strip().lstrip("@").casefold() if author else None


def require_known_format(name: str, found: int, supported: int) -> None:
    if found > supported:
        raise TkrError(
            f"{name} has format {found}, newer than this release reads ({supported}); upgrade tkr-search."
        )


def require_same_analysis(name: str, found: int) -> None:
    if found != ANALYSIS_VERSION:
        raise TkrError(
            f"{name} was filled by text analysis {found} and this release has {ANALYSIS_VERSION}; "
            "run `tkr reindex` before adding to it."
        )


def missing_store(name: str) -> TkrError:
    return TkrError(
        f"There is no store at {name}; create it with `tkr index FILE`, or name one with --store."
    )
