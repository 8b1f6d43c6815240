"""A store of posts, and every look-up in it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from tkr_search.concepts.contrast import Side, compare
from tkr_search.concepts.hashtags import (
    HashtagCount,
    Rise,
    UnknownHashtag,
    largest_hashtags,
    rising_hashtags,
    unknown_hashtag,
    warn_if_mistyped,
)
from tkr_search.concepts.summary import Summary, posts_with_concept, summarize
from tkr_search.concepts.timeline import Timeline, timeline_of
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.values import as_text
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores import open_store
from tkr_search.indexing.stores.protocol import Interval
from tkr_search.indexing.text.hashtags import hashtag_key
from tkr_search.results import CorpusStats, FoundPost, FoundPosts
from tkr_search.selection import BadSelection, Conditions, select

if TYPE_CHECKING:
    from tkr_search.indexing.pipeline import IndexReport
    from tkr_search.models.search_models import SearchModels

MOST_RESULTS = 10_000  # Elasticsearch's limit on one search


def _checked(name: str, count: int, least: int = 1) -> int:
    if not least <= count <= MOST_RESULTS:
        raise TkrError(f"{name} must be from {least} to {MOST_RESULTS:,}, not {count}.")
    return count


def _listed(values: str | int | Iterable[str | int]) -> list[str]:
    return [as_text(str(value)) or "" for value in ([values] if isinstance(values, str | int) else values)]


class Corpus:
    """Posts in a SQLite file, or on a server at http(s)://HOST:PORT/NAME.

        corpus = Corpus("tkr.db", create=True)
        corpus.index("posts.jsonl")
        corpus.concepts("#OsselbyFlood", since="2025-03-04").concepts

    Look-ups select posts alike: by a `hashtag`, by a `query` whose every word and #hashtag they must hold,
    and by `since` and `until`, which take dates or text. Where a mistyped hashtag empties a result, a warning
    is logged with its near matches. `device` is where a broad search's models run.
    """

    def __init__(self, store: str | Path = "tkr.db", *, create: bool = False, device: str = "auto") -> None:
        self.store = open_store(store, create=create)
        self.name = self.store.name
        self._device = device

    def index(
        self,
        *paths: str | Path,
        all_languages: bool = False,
        workers: int = 0,
        on_bytes: Callable[[int], None] | None = None,
        on_posts: Callable[[int], None] | None = None,
        **reading: Any,
    ) -> "IndexReport":
        """Adds the posts in files or folders. `reading` takes text_column, encoding, include_private and
        day_first. With `workers`, call it under `if __name__ == "__main__":`.

        For showing progress, `on_bytes` gets the size of each read, and `on_posts` the posts read so far.
        """
        from tkr_search.indexing.files import ReadOptions
        from tkr_search.indexing.formats import read_posts
        from tkr_search.indexing.pipeline import index_posts

        posts = read_posts(paths, ReadOptions(**reading), on_bytes)
        return index_posts(self.store, posts, all_languages=all_languages, workers=workers, progress=on_posts)

    def add(
        self, posts: Iterable[str | Mapping[str, Any] | Post], *, all_languages: bool = False
    ) -> "IndexReport":
        """Adds texts, or records with `text` and perhaps `id`, `author`, `created_at` and `lang`.

        An item that is no post, such as an empty text, is skipped and counted in the report. As with a
        file, TkrError is raised at the end if none was a post, or if one was ambiguous.
        """
        from tkr_search.indexing.formats import posts_from
        from tkr_search.indexing.pipeline import index_posts

        several = [posts] if isinstance(posts, str | Mapping | Post) else posts
        return index_posts(self.store, posts_from(several), all_languages=all_languages)

    def forget(self, ids: str | Iterable[str] = (), *, authors: str | Iterable[str] = ()) -> int:
        """Removes the posts with those ids or by those authors, and returns their number."""
        with self.store.writer() as writer:
            return writer.remove(_listed(ids), [author for author in _listed(authors) if author])

    def reindex(self, *, workers: int = 0, on_posts: Callable[[int], None] | None = None) -> int:
        """Analyses the store's posts again, as this release does, and returns their number."""
        from tkr_search.indexing.pipeline import reindex

        return reindex(self.store, workers=workers, progress=on_posts)

    def stats(self) -> CorpusStats:
        """The store's size and versions."""
        return CorpusStats(*self.store.stats())

    def concepts(
        self,
        hashtag: str | None = None,
        k: int = 8,
        *,
        query: str | None = None,
        since: object = None,
        until: object = None,
        examples: int = 0,
        related: int = 6,
    ) -> Summary:
        """The top k concepts of a hashtag or a query, each with so many example posts, and so many related
        hashtags. Raises TkrError if no post has the hashtag."""
        if hashtag is None and query is None:
            raise BadSelection("Name a hashtag or a query.")
        selection = select(hashtag, query, since, until)
        sizes = _checked("k", k), _checked("examples", examples, 0), _checked("related", related, 0)
        summary = summarize(self.store, selection, as_text(query), *sizes)
        warn_if_mistyped(self.store, selection, summary.posts)
        return summary

    def concept_posts(
        self,
        concept: str,
        limit: int = 20,
        *,
        hashtag: str | None = None,
        query: str | None = None,
        since: object = None,
        until: object = None,
    ) -> list[Post]:
        """The posts that hold a concept, spelled as `concepts` gives it; one for each text."""
        selection = select(hashtag, query, since, until)
        posts = posts_with_concept(self.store, selection, concept, _checked("limit", limit))
        warn_if_mistyped(self.store, selection, posts)
        return posts

    def compare(self, first: str | Conditions, second: str | Conditions, k: int = 8) -> list[Side]:
        """The k concepts that most set each side apart from the other. A side is a hashtag or a selection:

        corpus.compare("OsselbyFlood", "PetrelLaunch")
        corpus.compare({"query": "shelter"}, {"query": "bridge", "since": "2025-03-05"})
        """
        sides = [Conditions(hashtag=side) if isinstance(side, str) else side for side in (first, second)]
        selections = [(select(**side), as_text(side.get("query"))) for side in sides]
        return compare(self.store, selections, _checked("k", k))

    def hashtags(
        self,
        limit: int = 20,
        *,
        query: str | None = None,
        since: object = None,
        until: object = None,
        prefix: str = "",
    ) -> list[HashtagCount]:
        """The largest hashtags that begin with `prefix`."""
        selection = select(None, query, since, until)
        largest = largest_hashtags(self.store, selection, _checked("limit", limit), hashtag_key(prefix))
        warn_if_mistyped(self.store, selection, largest)
        return largest

    def rising(
        self, limit: int = 20, *, query: str | None = None, since: object = None, until: object = None
    ) -> list[Rise]:
        """The hashtags that grew most in the period, by default the last week of the posts selected."""
        selection = select(None, query, since, until)
        warn_if_mistyped(self.store, selection)
        return rising_hashtags(self.store, selection, _checked("limit", limit))

    def timeline(
        self,
        hashtag: str | None = None,
        *,
        query: str | None = None,
        since: object = None,
        until: object = None,
        interval: Interval | None = None,
    ) -> Timeline:
        """Numbers of posts by "hour", "day" or "month"; by default, whichever suits a chart."""
        selection = select(hashtag, query, since, until)
        timeline = timeline_of(self.store, selection, interval)
        warn_if_mistyped(self.store, selection, timeline.periods)
        return timeline

    def search(
        self,
        query: str | None = None,
        limit: int = 20,
        *,
        hashtag: str | None = None,
        since: object = None,
        until: object = None,
        copies: bool = True,
        broad: bool = False,
    ) -> FoundPosts:
        """The posts that hold every word of `query`, best first. Without `copies`, one for each text.

        A `broad` search ranks posts by topic instead, whichever words they hold. It loads two small models.
        """
        selection, limit = select(hashtag, query, since, until), _checked("limit", limit)
        if not broad:
            hits = self.store.search(selection, limit, copies=copies)
            warn_if_mistyped(self.store, selection, hits)
            return FoundPosts(FoundPost.of(hit.post, hit.analysis) for hit in hits)
        from tkr_search.retrieval.pipelines import broad_search

        if not (text := as_text(query)):
            raise BadSelection("A broad search needs a query.")
        warn_if_mistyped(self.store, selection)
        found, concepts = broad_search(
            self.store, self._models, text, selection._replace(terms=()), limit, copies
        )
        return FoundPosts((FoundPost.of(*hit) for hit in found), concepts)

    def unknown_hashtag(self, hashtag: str | None = None, query: str | None = None) -> UnknownHashtag | None:
        """If no post has `hashtag`, or a #hashtag of `query`: an error that says so, with `near` matches."""
        return unknown_hashtag(self.store, select(hashtag, query))

    @cached_property
    def _models(self) -> "SearchModels":
        from tkr_search.models.runtime import Runtime
        from tkr_search.models.search_models import SearchModels

        return SearchModels(Runtime(self._device, int8=True))

    def __iter__(self) -> Iterator[Post]:
        return self.store.scan()

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()
