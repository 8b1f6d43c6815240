"""What every store does. tests/indexing/stores/test_contract.py holds them to it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from operator import attrgetter
from types import MappingProxyType
from typing import Literal, NamedTuple, Protocol

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Analysis, AnalyzedPost, Post
from tkr_search.indexing.stores.labels import Match, Span
from tkr_search.indexing.stores.rows import Row
from tkr_search.indexing.text import ANALYSIS_VERSION
from tkr_search.indexing.text.spellings import best_spelling, concept_key, readable
from tkr_search.indexing.zones import local_time

Repeat = tuple[Post, Post]  # as the store had it, and as it came again
Interval = Literal["month", "day", "hour"]
Unit = Interval | Literal["minute"]
PERIOD_LENGTHS = {"month": 7, "day": 10, "hour": 13, "minute": 16}  # of the start of an ISO time
Order = Literal["best", "newest", "oldest"]
Notes = Mapping[str, list[str]]
FORMAT_VERSION = 3
EITHER = "|"
ALL_CONCEPTS = 1 << 40


class Unwritable(TkrError):
    """The store is read-only, or its disk is full. Nothing was changed."""


class Words(NamedTuple):
    """A word or a phrase of a query, as it was `typed`. A post needs all its `terms`.

    Once a phrase has been looked up, `texts` has the fingerprints of the texts that hold it.
    """

    typed: str
    terms: tuple[str, ...]
    is_phrase: bool = False
    texts: tuple[str, ...] | None = None


class Group(NamedTuple):
    """The posts that meet all, any or none of the parts."""

    needs: Literal["all", "any", "none"]
    parts: tuple["Clause", ...]


Clause = Words | Group


def words_in(clauses: Iterable[Clause], sought_only: bool = False) -> Iterator[Words]:
    """The words and phrases of the clauses; if `sought_only`, without those that are left out."""
    for each in clauses:
        if isinstance(each, Words):
            yield each
        elif not (sought_only and each.needs == "none"):
            yield from words_in(each.parts, sought_only)


class Selection(NamedTuple):
    """The posts that meet every condition given. Both ends of the period are included.

    A term may be several, joined by `EITHER`, of which a post needs one. It also needs one of the stored
    spellings in `concepts`, if there are any. `clauses` are the parts of a query that terms alone cannot say.
    `timezone` selects nothing: it is the zone whose days and hours are counted.
    """

    hashtag: str | None = None
    terms: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None
    labels: tuple[Match, ...] = ()
    concepts: tuple[str, ...] = ()
    clauses: tuple[Clause, ...] = ()
    timezone: str = "UTC"

    def with_labels(self, *matches: Match) -> "Selection":
        return self._replace(labels=self.labels + matches)

    @property
    def is_whole_hashtag(self) -> bool:
        return self.hashtag is not None and self._replace(hashtag=None).is_everything

    @property
    def is_everything(self) -> bool:
        return self == Selection(timezone=self.timezone)


EVERYTHING = Selection()


class Stats(NamedTuple):
    """A store's sizes and versions.

    `settled` is false while counts lag behind posts, during or after an unfinished write.
    """

    posts: int
    hashtags: int
    posts_of_largest_hashtag: int
    format_version: int
    analysis_version: int
    settled: bool = True


class Size(NamedTuple):
    """The number of a selection's posts, of those with a time, and of those with a hashtag."""

    posts: int
    dated: int
    tagged: int


class ConceptCount(NamedTuple):
    """A concept and the number of texts that hold it.

    `spellings` has that number for each stored spelling.
    """

    key: str
    concept: str
    texts: int
    spellings: Mapping[str, int] = MappingProxyType({})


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
    def add(self, batch: Sequence[Row]) -> list[Repeat]:
        """Stores the posts, and returns those that were there already. Each such pair is `reconciled`."""

    def rewrite(self, posts: Collection[Post]) -> None:
        """Replaces the details of stored posts with these posts' own. Their texts stay the same."""

    def remove(self, posts: Collection[Post]) -> None: ...

    def recall(self, names: Sequence[str]) -> Notes:
        """The store's notes of those names, where they exist. Notes outlast a rebuild."""

    def remember(self, notes: Notes) -> None:
        """Stores the notes by name. An empty note is deleted."""

    def is_awaited(self) -> bool:
        """Whether another writer is known to be waiting."""


class Store(Hashable, Protocol):
    name: str
    history_seconds: float  # for so long after a removal, `scrub` cannot reach what was removed

    def writer(self, *, rebuild: bool = False, shared: bool = False) -> AbstractContextManager[Writer]:
        """Opens the store for changes, once other writers are done.

        With `rebuild` its counts start from nothing, and the caller must add every post of `scan` again. The
        store then has this release's format and analysis.

        Writers that are `shared` may work side by side, and must be followed by `settle`.
        """

    def settle(self) -> None:
        """Brings the counts up to date with the shared writers, or leaves that to one still at work."""

    def require_writable(self) -> None:
        """Raises Unwritable if the store takes no changes: at once, where a writer would keep trying."""

    def is_outdated(self) -> bool:
        """Whether an earlier release filled it, so that it needs a rebuild before it takes changes."""

    def scrub(self) -> str | None:
        """Wipes the bytes of removed posts from the disk. Returns None, or the reason why it could not."""

    def snapshot(self) -> AbstractContextManager[object]:
        """A context in which reads agree with each other, unless `Stats.settled` is false."""

    def stats(self) -> Stats: ...

    def revision(self) -> str:
        """A string that changes with every write."""

    def size(self, selection: Selection) -> Size: ...

    def distinct_texts(self, selection: Selection) -> int: ...

    def count_labels(self, selection: Selection, span: Span) -> list[tuple[str, int]]:
        """Each label within the span, with its number of the selection's posts."""

    def has_label(self, match: Match) -> bool:
        """Whether any post of the store has a label within the spans."""

    def field_names(self) -> list[str]: ...

    def count_concepts(self, selection: Selection, at_least: int) -> Counts:
        """The selection's numbers of posts and texts, and the counts of its most frequent concepts.

        It gives `at_least` so many, if it has them. Asking for 0 is a cheap way to a hashtag's size.
        """

    def pool_counts(self, concept_keys: Sequence[str]) -> list[int]:
        """For each concept, the number of hashtags whose posts hold it: |p| of Eq. 2."""

    def term_counts(self, terms: Sequence[str]) -> list[int]:
        """For each search term, the number of distinct texts that hold it."""

    def hashtags(self, selection: Selection, limit: int, prefix: str = "") -> list[tuple[str, int]]:
        """The selection's largest hashtags, with their numbers of posts. Ties go by name."""

    def count_hashtags(self, selection: Selection) -> Counter[str]:
        """The number of posts of every hashtag within the selection."""

    def timeline(self, selection: Selection, interval: Interval) -> dict[str, int]:
        """Numbers of posts in order of time, by the selection's zone's "2013-06-21" or "2013-06-21T04"."""

    def search(
        self,
        selection: Selection,
        limit: int,
        *,
        copies: bool = False,
        order: Order = "best",
        offset: int = 0,
    ) -> list[Hit]:
        """The selection's posts, best first by the store's own BM25 of its terms.

        Without terms, or in another `order`, they come by time, undated last, and score 0. Unless `copies`,
        each text comes once, as its earliest post.
        """

    def rank(self, selection: Selection, weights: Mapping[str, int], limit: int) -> list[Hit]:
        """The selection's texts that hold any term of `weights`, each as its earliest post.

        A text scores the sum of the weights of the terms that it holds. They are whole numbers, so that
        every store gives the same scores in the same order. Terms joined by `EITHER` count as one.
        """

    def copies(self, selection: Selection, fingerprints: Sequence[str], limit: int) -> list[AnalyzedPost]:
        """The selection's posts that have those texts: in the order of `fingerprints`, then of time."""

    def by_text(self, selection: Selection) -> Generator[AnalyzedPost, None, None]:
        """All the selection's posts, in order of fingerprint and then time.

        Any opening of that order is a random sample of the texts, and the same in every store.
        """

    def find(self, ids: Collection[str] = (), keys: Collection[str] = ()) -> list[Post]:
        """The posts with any of those ids, as their files gave them, or with any of those keys."""

    def look_up(
        self, ids: Collection[str], keys: Collection[str], labels: Collection[str]
    ) -> list[AnalyzedPost]:
        """The posts with any of those ids, keys or whole labels, in time that follows their number."""

    def scan(self, selection: Selection = EVERYTHING) -> Iterator[Post]: ...

    def close(self) -> None: ...


def merge_spellings(counted: Iterable[tuple[str, int]]) -> list[ConceptCount]:
    """Adds up the counts of spellings that are one concept, such as "new york" and "newyork"."""
    by_key = defaultdict(list)
    for entry in counted:
        by_key[concept_key(entry[0])].append(entry)
    merged = [
        ConceptCount(key, readable(own[0][0]), own[0][1], dict(own))
        if len(own) == 1
        else ConceptCount(key, best_spelling(own), sum(count for _, count in own), dict(own))
        for key, own in sorted(by_key.items())
    ]
    return sorted(merged, key=attrgetter("texts"), reverse=True)


def count_texts(texts: Iterable[tuple[str, int]]) -> Counts:
    """Counts the concepts of texts, each given as its concepts joined by tabs and its number of posts."""
    counts: Counter[str] = Counter()
    posts = distinct = 0
    for concepts, copies in texts:
        counts.update(concepts.split("\t") if concepts else ())
        posts, distinct = posts + copies, distinct + 1
    return Counts(posts, distinct, counts.total(), merge_spellings(counts.items()))


def in_zone(count: Callable[[Unit], dict[str, int]], interval: Interval, zone: str) -> dict[str, int]:
    """Numbers of posts by the zone's periods, from a call that counts them by UTC's.

    UTC's hours will do only if each is also an hour of the zone, as India's are not.
    """
    if zone == "UTC":
        return count(interval)
    hours = count("hour")
    ends = ((local_time(f"{hour}:00:00Z", zone), local_time(f"{hour}:59:59Z", zone)) for hour in hours)
    is_aligned = all(first[:13] == last[:13] for first, last in ends)
    counts: Counter[str] = Counter()
    for period, posts in (hours if is_aligned else count("minute")).items():
        counts[local_time(f"{period}:00:00"[:19] + "Z", zone)[: PERIOD_LENGTHS[interval]]] += posts
    return dict(sorted(counts.items()))


def require_known_format(name: str, found: int) -> None:
    if found > FORMAT_VERSION:
        raise TkrError(
            f"{name} has format {found}, and this release reads up to {FORMAT_VERSION}; upgrade tkr-search."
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
