"""The part of `Corpus` that opens a store and changes it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from tkr_search.indexing.post import Post
from tkr_search.indexing.stores import open_store
from tkr_search.results import CorpusStats
from tkr_search.selection.conditions import listed

if TYPE_CHECKING:
    from tkr_search.indexing.forgetting import Forgotten
    from tkr_search.indexing.report import IndexReport


class KeptPosts:
    def __init__(
        self, store: str | Path = "tkr.db", *, create: bool = False, device: str = "auto", workers: int = 0
    ) -> None:
        self.store = open_store(store, create=create)
        self.name = self.store.name
        self._device = device
        if self.store.is_outdated():
            from tkr_search.indexing.upgrading import upgraded

            self.store = upgraded(self.store, workers)

    def index(
        self,
        *paths: str | Path,
        all_languages: bool = True,
        workers: int = 0,
        on_bytes: Callable[[int], None] | None = None,
        on_posts: Callable[[int], None] | None = None,
        **reading: Any,
    ) -> "IndexReport":
        """Adds the posts in files or folders. With `workers`, call it under `if __name__ == "__main__":`.

        `reading` takes text_column, id_column, author_column, time_column, fields (the names to keep),
        encoding, include_private, day_first and apply_deletions. For showing progress, `on_bytes` gets the
        size of each read, and `on_posts` the posts read so far.
        """
        from tkr_search.indexing.files import ReadOptions, total_bytes
        from tkr_search.indexing.formats import read_posts
        from tkr_search.indexing.pipeline import IndexReport, index_posts

        report, options = IndexReport(), ReadOptions(**reading)
        return index_posts(
            self.store,
            read_posts(paths, options, on_bytes, report.note_column),
            report,
            all_languages=all_languages,
            apply_deletions=options.apply_deletions,
            is_live=total_bytes(paths) is None,
            workers=workers,
            progress=on_posts,
        )

    def add(
        self, posts: Iterable[str | Mapping[str, Any] | Post], *, all_languages: bool = True, **reading: Any
    ) -> "IndexReport":
        """Adds texts, `Post`s, records or the rows of a DataFrame, which are read as a file's would be.

        An item that is no post, such as an empty text, is skipped and counted in the report. As with a
        file, TkrError is raised at the end if none was a post, or if one was ambiguous.
        """
        from tkr_search.indexing.files import ReadOptions
        from tkr_search.indexing.formats import posts_from
        from tkr_search.indexing.pipeline import IndexReport, index_posts

        several, report = [posts] if isinstance(posts, str | Mapping | Post) else posts, IndexReport()
        items = posts_from(several, options := ReadOptions(**reading), report.note_column)
        return index_posts(
            self.store, items, report, all_languages=all_languages, apply_deletions=options.apply_deletions
        )

    def set_fields(self, changes: Iterable[tuple[Post, Mapping[str, Any]]], *, computed: bool = False) -> int:
        """Gives each post those fields, beside its others. Returns how many of the posts the store has.

        `computed` marks them as a `--store-as` does, so that a later one may replace them.
        """
        from tkr_search.indexing.annotating import set_fields

        return set_fields(self.store, changes, computed)

    def is_own_field(self, name: str) -> bool:
        """Whether any post has a value of that field which was not stored as `computed`."""
        from tkr_search.indexing.annotating import is_users_field

        return is_users_field(self.store, name)

    def forget(
        self, ids: str | Iterable[str] = (), *, authors: str | Iterable[str] = (), for_good: bool = True
    ) -> "Forgotten":
        """Removes the posts with those ids or keys, or by those authors, and the retweets that carry their
        text. Posts forgotten `for_good` are skipped whenever they come again.

        Raises TkrError, and removes nothing, if an id or a name could mean several posts or people.
        """
        from tkr_search.indexing.forgetting import forget

        return forget(self.store, listed(ids), list(filter(None, listed(authors))), for_good)

    def wipe(self) -> None:
        """Waits, for up to 35 seconds, until a server can wipe removed posts from its disk, and has it do so.
        Without this call, the first `index`, `add` or `forget` after that time does. SQLite needs none."""
        from tkr_search.indexing.forgetting import wipe

        wipe(self.store, wait=True)

    def allow_again(self, ids: str | Iterable[str] = (), *, authors: str | Iterable[str] = ()) -> list[str]:
        """Undoes a `forget` or a deletion notice, so that the posts can be added again. Returns those of the
        ids and authors that had been kept out."""
        from tkr_search.indexing.forgetting import allow_again

        return allow_again(self.store, listed(ids), listed(authors))

    def reindex(self, *, workers: int = 0, on_posts: Callable[[int], None] | None = None) -> int:
        """Analyses the store's posts again, as this release does, and returns their number."""
        from tkr_search.indexing.pipeline import rebuild

        return rebuild(self.store, self.store.scan(), workers=workers, progress=on_posts)

    def stats(self) -> CorpusStats:
        """The store's size and versions."""
        return CorpusStats(*self.store.stats())

    def revision(self) -> str:
        """A mark that differs after every change to the store, by any process."""
        return self.store.revision()

    def __iter__(self) -> Iterator[Post]:
        return self.store.scan()

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()
