"""A store of posts, and what can be asked of it without a model."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from indexing.errors import TkrError
from indexing.post import Post
from indexing.sources.values import as_text
from indexing.stores import open_store
from indexing.stores.protocol import Stats
from tkr_search.knowledge.selections import select
from tkr_search.knowledge.summary import HashtagCount, Summary, related_hashtags, summarize

if TYPE_CHECKING:
    from indexing.pipeline import IndexReport

MOST_RESULTS = 10_000  # Elasticsearch's limit on one search


def _checked(name: str, count: int) -> int:
    if not 1 <= count <= MOST_RESULTS:
        raise TkrError(f"{name} must be from 1 to {MOST_RESULTS:,}, not {count}.")
    return count


def _listed(values: str | int | Iterable[str | int]) -> list[str]:
    return [as_text(str(value)) or "" for value in ([values] if isinstance(values, str | int) else values)]


class Corpus:
    """`store` is a SQLite file or http(s)://HOST:PORT/NAME. `since` and `until` take dates or text."""

    def __init__(self, store: str | Path = "tkr.db", *, create: bool = False) -> None:
        self.store = open_store(store, create=create)

    def index(
        self, *paths: str | Path, all_languages: bool = False, workers: int = 0, **reading: Any
    ) -> "IndexReport":
        """Adds the posts in files or folders. `reading` takes text_column, encoding, include_private and
        day_first. With `workers`, call it under `if __name__ == "__main__":`."""
        from indexing.pipeline import index_posts
        from indexing.sources import ReadOptions, read_posts

        posts = read_posts(paths, ReadOptions(**reading))
        return index_posts(self.store, posts, all_languages=all_languages, workers=workers)

    def add(
        self, posts: Iterable[str | Mapping[str, Any] | Post], *, all_languages: bool = False
    ) -> "IndexReport":
        """Adds texts, or records with `text` and perhaps `id`, `author`, `created_at` and `lang`."""
        from indexing.pipeline import index_posts
        from indexing.sources import post_from

        several = [posts] if isinstance(posts, str | Mapping | Post) else posts
        return index_posts(self.store, map(post_from, several), all_languages=all_languages)

    def forget(self, ids: str | Iterable[str] = (), *, authors: str | Iterable[str] = ()) -> int:
        with self.store.writer() as writer:
            return writer.remove(_listed(ids), [author for author in _listed(authors) if author])

    def stats(self) -> Stats:
        return self.store.stats()

    def concepts(
        self,
        hashtag: str | None = None,
        k: int = 8,
        *,
        query: str | None = None,
        since: object = None,
        until: object = None,
    ) -> Summary:
        """The top concepts of a hashtag, or of the posts that hold every word of `query`."""
        if hashtag is None and query is None:
            raise TkrError("Name a hashtag or a query.")
        return summarize(self.store, select(hashtag, query, since, until), _checked("k", k))

    def hashtags(
        self, limit: int = 20, *, query: str | None = None, since: object = None, until: object = None
    ) -> list[HashtagCount]:
        """The largest hashtags, of all posts or of those that match."""
        return related_hashtags(self.store, select(None, query, since, until), _checked("limit", limit))

    def search(
        self,
        query: str | None = None,
        limit: int = 20,
        *,
        hashtag: str | None = None,
        since: object = None,
        until: object = None,
        copies: bool = True,
    ) -> list[Post]:
        """Posts that hold every word and #hashtag of `query`, best first."""
        hits = self.store.search(
            select(hashtag, query, since, until), _checked("limit", limit), copies=copies
        )
        return [post for post, _ in hits]

    def __iter__(self) -> Iterator[Post]:
        return self.store.scan()

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()
