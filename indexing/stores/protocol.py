"""What every store does. tests/indexing/stores/test_contract.py holds them to it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from operator import attrgetter
from typing import Literal, NamedTuple, Protocol

from indexing.errors import TkrError
from indexing.post import AnalyzedPost, Post
from indexing.text import ANALYSIS_VERSION
from indexing.text.spelling import best_spelling, concept_key, readable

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


class Tally(NamedTuple):
    """Counts over the distinct texts of a selection. `total` is N of Eq. 2.

    `concepts` is ordered by count, then key; it is cut short unless `complete`.
    """

    posts: int = 0
    texts: int = 0
    total: int = 0
    concepts: Sequence[ConceptCount] = ()
    complete: bool = True


class Writer(Protocol):
    def add(self, batch: Sequence[AnalyzedPost]) -> Counter[Outcome]: ...

    def remove(self, ids: Collection[str] = (), authors: Collection[str] = ()) -> int: ...


class Store(Protocol):
    name: str

    def writer(self, *, rebuild: bool = False) -> AbstractContextManager[Writer]:
        """Waits for other writers. With `rebuild`, the caller must add every post of `scan` again."""

    def snapshot(self) -> AbstractContextManager[object]:
        """Reads within it agree with each other, unless `Stats.settled` is false."""

    def stats(self) -> Stats: ...

    def tally(self, selection: Selection, at_least: int) -> Tally:
        """With so many concepts, if it has them. Asking for none gives a hashtag's size cheaply."""

    def pool_counts(self, concept_keys: Sequence[str]) -> list[int]:
        """For each concept, the number of hashtags whose posts hold it: |p| of Eq. 2."""

    def term_counts(self, terms: Sequence[str]) -> list[int]:
        """For each search term, the number of distinct texts that hold it."""

    def hashtags(self, selection: Selection, limit: int, prefix: str = "") -> list[tuple[str, int]]:
        """Hashtags and their numbers of posts within the selection, by number, then name."""

    def timeline(self, selection: Selection, interval: Interval) -> dict[str, int]:
        """Numbers of posts, in order of time, keyed as "2013-06", "2013-06-21" or "2013-06-21T04"."""

    def search(
        self, selection: Selection, limit: int, *, any_of: Sequence[str] = (), copies: bool = False
    ) -> list[AnalyzedPost]:
        """Best match first, or newest first without terms. One post for each text unless `copies`."""

    def scan(self) -> Iterator[Post]: ...

    def close(self) -> None: ...


def merge_spellings(counted: Iterable[tuple[str, int]]) -> list[ConceptCount]:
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


def tally_texts(texts: Iterable[tuple[str, int]]) -> Tally:
    """From each text's concepts, joined by tabs, and its number of posts."""
    counts: Counter[str] = Counter()
    posts = distinct = 0
    for concepts, copies in texts:
        counts.update(concepts.split("\t") if concepts else ())
        posts, distinct = posts + copies, distinct + 1
    return Tally(posts, distinct, counts.total(), merge_spellings(counts.items()))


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
