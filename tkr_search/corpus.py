"""A store of posts, and every look-up in it."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from operator import index as whole_number
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from tkr_search.briefs.brief import Brief
from tkr_search.concepts import hashtags as tags
from tkr_search.concepts.contrast import Compared, compare
from tkr_search.concepts.counts import Tally, tally
from tkr_search.concepts.estimates import Estimates, estimate
from tkr_search.concepts.sheets import Labels, Sample, draw, read_sheet
from tkr_search.concepts.summary import Summary, summarize, with_concept
from tkr_search.concepts.timeline import Timeline, count_over_time
from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.values import as_text
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores import open_store
from tkr_search.indexing.stores.protocol import Interval
from tkr_search.indexing.text.hashtags import hashtag_key
from tkr_search.query import only_leaving_out, topic_of
from tkr_search.results import CorpusStats, FoundPost, FoundPosts
from tkr_search.retrieval.order import sorted_hits
from tkr_search.selection import (
    BadSelection,
    Conditions,
    Described,
    HashtagAndFilters,
    QueryAndFilters,
    Selection,
    Sized,
    Subset,
    collected_notes,
    listed,
    resolve,
)
from tkr_search.tables import Listing, as_frame, as_row
from tkr_search.themes import MOST_THEMES, Themes
from tkr_search.threads import Thread, find_post, thread_of

if TYPE_CHECKING:
    import numpy
    import pandas

    from tkr_search.answering.examiner import Examiner
    from tkr_search.briefs.assembly import Readers
    from tkr_search.indexing.forgetting import Forgotten
    from tkr_search.indexing.report import IndexReport
    from tkr_search.models.search_models import SearchModels

Ids = str | Post | Iterable[str | Post]
MOST_RESULTS = 10_000
MOST_IN_A_BRIEF = 200
MOST_SAMPLED = 1_000_000
DEEPEST_BROAD = 200  # posts that a broad search ranks for paging, unless one page is longer
_TEXTS_AT_ONCE = 512
_using_models = threading.Lock()


def _in_range(name: str, count: int, least: int = 1, most: int = MOST_RESULTS) -> int:
    if not least <= count <= most:
        raise TkrError(f"{name} must be from {least} to {most:,}, not {count}.")
    return count


class Corpus:
    """Posts in a SQLite file, or on a server at http(s)://HOST:PORT/NAME.

        corpus = Corpus("tkr.db", create=True)
        corpus.index("posts.jsonl")
        corpus.concepts("#OsselbyFlood", since="2025-03-04", where="likes>=10").to_frame()

    Every look-up selects posts alike: by a `hashtag`, by a `query` such as '"lost bag" OR luggage -petrel',
    by `since` and `until`, by `author`, by `language`, and by conditions `where` on their fields. A
    mistyped hashtag or value gets a logged warning with near matches, and a mistyped field an error. Days,
    hours and typed dates are those of `timezone`, or else of TKR_TIMEZONE or UTC.

    `device` is where the models of a broad search and of themes run. A store of an earlier release is
    upgraded when it is opened, with so many `workers`.
    """

    def __init__(
        self, store: str | Path = "tkr.db", *, create: bool = False, device: str = "auto", workers: int = 0
    ) -> None:
        self.store = open_store(store, create=create)
        self.name = self.store.name
        self._device = device
        if self.store.is_outdated():
            from tkr_search.indexing.upgrade import upgraded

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
        from tkr_search.indexing.stored_fields import set_fields

        return set_fields(self.store, changes, computed)

    def is_own_field(self, name: str) -> bool:
        """Whether any post has a value of that field which was not stored as `computed`."""
        from tkr_search.indexing.stored_fields import is_users_field

        return is_users_field(self.store, name)

    def forget(
        self, ids: Ids = (), *, authors: str | Iterable[str] = (), for_good: bool = True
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

    def allow_again(self, ids: Ids = (), *, authors: str | Iterable[str] = ()) -> list[str]:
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

    def select(self, **conditions: Unpack[Conditions]) -> Selection:
        """The selection that the conditions mean in this store. Raises TkrError if they are bad."""
        return resolve(self.store, conditions)

    def _selected(self, conditions: Conditions, is_topic: bool = False) -> Selection:
        selection = resolve(self.store, conditions, is_topic)
        tags.warn_if_mistyped(self.store, selection)
        return selection

    def size(self, **conditions: Unpack[Conditions]) -> Sized:
        """The numbers of the selection's posts, with the notes that other look-ups would log."""
        with collected_notes() as notes:
            selection = self._selected(conditions)
        with self.store.snapshot():
            at_any_time = self.store.size(timeless := selection._replace(since=None, until=None))
            posts = at_any_time.posts if timeless == selection else self.store.size(selection).posts
            texts = self.store.distinct_texts(selection)
        return Sized(posts, texts, at_any_time.posts - at_any_time.dated, notes)

    def fields(self) -> list[str]:
        """The names of the fields that posts have, as conditions spell them."""
        return self.store.field_names()

    def search(
        self,
        query: str | None = None,
        limit: int = 20,
        *,
        copies: bool = True,
        broad: bool = False,
        sort: str = "best",
        offset: int = 0,
        concept: str | None = None,
        **others: Unpack[HashtagAndFilters],
    ) -> FoundPosts:
        """The posts that match `query`, and hold the `concept` if one is named.

        It skips the first `offset`. Without `copies`, it gives one post for each text. They `sort` as "best",
        "newest", "oldest", or by a field of numbers, the largest first.

        A `broad` search ranks posts by topic instead, whichever words they hold, but for those that the query
        leaves out. It loads two small models.
        """
        selection, limit = self._selected({"query": query, **others}, broad), _in_range("limit", limit)
        offset = _in_range("offset", offset, 0, 10**9)
        if concept is not None:
            selection = with_concept(self.store, selection, as_text(concept) or "")
        if broad:
            if not (text := topic_of(as_text(query) or "")) or sort != "best":
                raise BadSelection(
                    "A broad search needs a query with words to look for, and sorts only by its own score."
                )
            return self._broad_search(text, selection, limit, offset, copies)
        with self.store.snapshot():
            hits = sorted_hits(self.store, selection, sort, limit, offset, copies)
            total = self.store.size(selection).posts if copies else self.store.distinct_texts(selection)
        return FoundPosts((FoundPost.from_post(hit.post, hit.analysis) for hit in hits), (), total, selection)

    def _broad_search(
        self, query: str, selection: Selection, limit: int, offset: int, copies: bool
    ) -> FoundPosts:
        from tkr_search.retrieval.pipelines import broad_search

        within, depth = only_leaving_out(selection), max(limit, DEEPEST_BROAD)
        with _using_models:
            hits, concepts = broad_search(self.store, self._models, query, within, depth, copies)
        page = (FoundPost.from_post(*hit) for hit in hits[offset : offset + limit])
        return FoundPosts(page, concepts, len(hits), selection)

    def concept_posts(self, concept: str, limit: int = 20, **conditions: Unpack[Conditions]) -> FoundPosts:
        """The posts that hold a concept, spelled as `concepts` gives it; one for each text."""
        return self.search(limit=limit, copies=False, concept=concept, **conditions)

    def holding(self, concept: str, among: Conditions, beside: Conditions | None = None) -> Subset:
        """A condition for `where`: the posts that count for a concept of the selection `among`, or of that
        side of a comparison with the one `beside` it."""
        other = None if beside is None else self.select(**beside)
        found = with_concept(self.store, self.select(**among), as_text(concept) or "", other)
        return Subset(f'the concept "{concept}"', concepts=found.concepts)

    def subset(self, name: str, posts: Iterable[Post]) -> Subset:
        """A condition for `where`: these posts, such as those of a theme, and their copies."""
        found = (
            self.store.look_up((), [post.key for post in some], ()) for some in batched(posts, MOST_RESULTS)
        )
        return Subset(name, tuple({analysis.fingerprint: None for some in found for _, analysis in some}))

    def post(self, id: str | int | Post, text: str | None = None) -> FoundPost:
        """The stored post with that id or key; of several, the one with that `text`.

        Raises TkrError if there is none, or if it could be several.
        """
        return find_post(self.store, id.key if isinstance(id, Post) else as_text(id) or "", text)

    def thread(self, id: str | int | Post) -> Thread:
        """The conversation that a post is part of: its first post, and each reply after its parent."""
        with self.store.snapshot():
            return thread_of(self.store, self.post(id))

    def posts(self, *, copies: bool = True, **conditions: Unpack[Conditions]) -> Iterator[Post]:
        """Every post of the selection, without a limit. Without `copies`, the earliest post of each text."""
        if copies:
            return self.store.scan(self._selected(conditions))
        texts = groupby(self.store.by_text(self._selected(conditions)), lambda each: each[1].fingerprint)
        return (next(own)[0] for _, own in texts)

    def to_frame(self, **conditions: Unpack[Conditions]) -> "pandas.DataFrame":
        """Every post of the selection, with a column for each field."""
        return as_frame(map(as_row, self.posts(**conditions)))

    def unknown_hashtag(
        self, hashtag: str | None = None, query: str | None = None
    ) -> tags.UnknownHashtag | None:
        """An error with `near` matches if no post has `hashtag` or a #hashtag of `query`; else None."""
        return tags.unknown_hashtag(self.store, self.select(hashtag=hashtag, query=query))

    def _embed(self, texts: Sequence[str]) -> "list[numpy.ndarray]":
        vectors = []
        for some in batched(texts, _TEXTS_AT_ONCE):
            with _using_models:
                vectors += self._models.embedder.embed(some)
        return vectors

    @cached_property
    def _models(self) -> "SearchModels":
        from tkr_search.models.runtime import Runtime
        from tkr_search.models.search_models import SearchModels

        return SearchModels(Runtime(self._device, int8=True))

    def concepts(
        self,
        hashtag: str | None = None,
        k: int = 8,
        *,
        examples: int = 0,
        related: int = 6,
        **others: Unpack[QueryAndFilters],
    ) -> Summary:
        """The top k concepts of a selection or the whole store, each with so many example posts, and so many
        related hashtags. Raises TkrError if no post has the hashtag."""
        conditions: Conditions = {"hashtag": hashtag, **others}
        selection = self.select(**conditions)
        sizes = _in_range("k", k), _in_range("examples", examples, 0), _in_range("related", related, 0)
        summary = summarize(self.store, selection, Described.from_conditions(conditions), *sizes)
        if not summary.posts:
            tags.warn_if_mistyped(self.store, selection)
        return summary

    def compare(self, first: str | Conditions, second: str | Conditions, k: int = 8) -> Compared:
        """The k concepts that most set each side apart from the other. A side is a hashtag or a selection:

        corpus.compare("OsselbyFlood", "PetrelLaunch")
        corpus.compare({"where": "airline=Petrel"}, {"query": "bridge", "since": "2025-03-05"})
        """
        sides = [Conditions(hashtag=side) if isinstance(side, str) else side for side in (first, second)]
        return compare(
            self.store,
            [(self.select(**side), Described.from_conditions(side)) for side in sides],
            _in_range("k", k),
        )

    def themes(self, n: int | None = None, *, examples: int = 3, **conditions: Unpack[Conditions]) -> Themes:
        """Groups the posts into `n` themes, or a number that suits them. It loads a small model.

        found = corpus.themes(where="airline=Petrel")
        corpus.set_fields((post, {"theme": theme.theme}) for post, theme in found.assigned() if theme)
        """
        from tkr_search.themes.discovery import find_themes

        n = None if n is None else _in_range("n", n, most=MOST_THEMES)
        selection, described = self._selected(conditions), Described.from_conditions(conditions)
        return find_themes(
            self.store, selection, described, self._embed, n, _in_range("examples", examples, 0)
        )

    @cached_property
    def _examiner(self) -> "Examiner":
        from tkr_search.briefs.assembly import downloaded_examiner

        return downloaded_examiner(self.store, self._device)

    def brief(
        self,
        hashtag: str | None = None,
        n: int = 12,
        *,
        models: "bool | Readers" = True,
        **others: Unpack[QueryAndFilters],
    ) -> Brief:
        """What happened: concepts, volume, `n` telling posts in order of time, key figures and accounts.
        Raises TkrError if no post has the hashtag.

        Key figures and disputes need `models`: the default ones if they are downloaded, or those of an
        `Answerer` of this corpus.
        """
        from tkr_search.briefs.assembly import make_brief

        if not isinstance(models, bool) and not (models.corpus and models.corpus.name == self.name):
            raise TkrError("A brief needs an Answerer of its own corpus.")
        conditions: Conditions = {"hashtag": hashtag, **others}
        selection = self.select(**conditions)
        found = make_brief(
            self.store,
            selection,
            Described.from_conditions(conditions),
            _in_range("n", n, most=MOST_IN_A_BRIEF),
            (lambda: self._examiner if isinstance(models, bool) else models.examiner) if models else None,
        )
        if not found.total:
            tags.warn_if_mistyped(self.store, selection)
        return found

    def count(
        self,
        by: str | Sequence[str] = "all",
        limit: int | None = None,
        *,
        sum: str | None = None,
        **conditions: Unpack[Conditions],
    ) -> Tally:
        """Numbers and shares of posts by "hour", "day", "month", "author", "mention", "reposted" (account),
        "hashtag", "language", "domain" or a field's name. Several give a cross-table. `sum` names a field of
        numbers to add up. Without a `limit`, every value is there."""
        if limit is not None and limit < 1:
            raise TkrError(f"limit must be 1 or more, not {limit}.")
        return tally(self.store, self._selected(conditions), by, limit, as_text(sum))

    def sample(self, n: int = 300, seed: int = 0, **conditions: Unpack[Conditions]) -> Sample:
        """A random sample of `n` posts, to label for `estimate`. A seed draws the same ones in any store."""
        selection, described = self._selected(conditions), Described.from_conditions(conditions)
        return draw(
            self.store, selection, described, _in_range("n", n, most=MOST_SAMPLED), whole_number(seed)
        )

    def estimate(
        self,
        labels: Labels,
        label_column: str = "label",
        *,
        predicted: str | None = None,
        seed: int | None = None,
        encoding: str = "utf-8",
        **conditions: Unpack[Conditions],
    ) -> Estimates:
        """Each label's share of the selection with a 95% interval, from a labelled sample of it.

        `labels` is a file, a DataFrame or records with an `id`, or a mapping from ids to labels. `predicted`
        names a stored field of a classifier's labels, which narrow the intervals whatever their bias.
        """
        selection, described = self._selected(conditions), Described.from_conditions(conditions)
        rows = read_sheet(labels, label_column, encoding)
        return estimate(self.store, selection, described, rows, predicted, seed)

    def hashtags(
        self, limit: int = 20, *, prefix: str = "", **conditions: Unpack[Conditions]
    ) -> Listing[tags.HashtagCount]:
        """The largest hashtags that begin with `prefix`."""
        selection, limit = self._selected(conditions), _in_range("limit", limit)
        return Listing(tags.largest_hashtags(self.store, selection, limit, hashtag_key(prefix)))

    def suggest(self, typed: str, limit: int = 8) -> Listing[tags.HashtagCount]:
        """The hashtags that someone who has typed this may be looking for."""
        return Listing(tags.suggested_hashtags(self.store, hashtag_key(typed), _in_range("limit", limit)))

    def rising(self, limit: int = 20, **conditions: Unpack[Conditions]) -> Listing[tags.Rise]:
        """The hashtags that grew most in the period, by default the last week of the posts selected."""
        return Listing(
            tags.rising_hashtags(self.store, self._selected(conditions), _in_range("limit", limit))
        )

    def timeline(
        self,
        hashtag: str | None = None,
        *,
        interval: Interval | None = None,
        **others: Unpack[QueryAndFilters],
    ) -> Timeline:
        """Numbers of posts by "hour", "day" or "month"; by default, whichever suits a chart."""
        return count_over_time(self.store, self._selected({"hashtag": hashtag, **others}), interval)
