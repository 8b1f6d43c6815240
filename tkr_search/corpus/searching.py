"""The part of `Corpus` that selects posts and lists them."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from tkr_search.concepts import hashtags as tags
from tkr_search.concepts.summary import with_concept
from tkr_search.corpus.keeping import KeptPosts
from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.values import as_text
from tkr_search.indexing.post import Post
from tkr_search.results import FoundPost, FoundPosts
from tkr_search.retrieval.languages import note_on_unread
from tkr_search.retrieval.sorting import sorted_hits
from tkr_search.selection import BadSelection, Conditions, Selection, resolve
from tkr_search.selection.conditions import HashtagAndFilters
from tkr_search.selection.sizing import Sized, collected_notes
from tkr_search.tables import as_frame, as_row

if TYPE_CHECKING:
    import numpy
    import pandas

    from tkr_search.models.search_models import SearchModels

MOST_RESULTS = 10_000
DEEPEST_BROAD = 200  # posts that a broad search ranks for paging, unless one page is longer
_TEXTS_AT_ONCE = 512
_using_models = threading.Lock()


def checked(name: str, count: int, least: int = 1, most: int = MOST_RESULTS) -> int:
    if not least <= count <= most:
        raise TkrError(f"{name} must be from {least} to {most:,}, not {count}.")
    return count


class SearchedPosts(KeptPosts):
    def select(self, **conditions: Unpack[Conditions]) -> Selection:
        """What the conditions mean in this store. Raises TkrError if they are bad."""
        return resolve(self.store, conditions)

    def _selected(self, conditions: Conditions) -> Selection:
        selection = self.select(**conditions)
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
        """The posts that hold every word of `query`, and the `concept` if one is named, after the first
        `offset`. Without `copies`, one for each text. They `sort` as "best", "newest", "oldest", or by a
        field of numbers, the largest first.

        A `broad` search ranks posts by topic instead, whichever words they hold. It loads two small models.
        """
        selection, limit = self._selected({"query": query, **others}), checked("limit", limit)
        offset = checked("offset", offset, 0, 10**9)
        if concept is not None:
            selection = with_concept(self.store, selection, as_text(concept) or "")
        if broad:
            if not (text := as_text(query)) or sort != "best":
                raise BadSelection("A broad search needs a query, and sorts only by its own score.")
            return self._broad_search(text, selection, limit, offset, copies)
        with self.store.snapshot():
            hits = sorted_hits(self.store, selection, sort, limit, offset, copies)
            total = self.store.size(selection).posts if copies else self.store.distinct_texts(selection)
        return FoundPosts((FoundPost.from_post(hit.post, hit.analysis) for hit in hits), (), total, selection)

    def _broad_search(
        self, query: str, selection: Selection, limit: int, offset: int, copies: bool
    ) -> FoundPosts:
        from tkr_search.retrieval.pipelines import broad_search

        within, depth = selection._replace(terms=()), max(limit, DEEPEST_BROAD)
        with _using_models:
            hits, concepts = broad_search(self.store, self._models, query, within, depth, copies)
        page = (FoundPost.from_post(*hit) for hit in hits[offset : offset + limit])
        return FoundPosts(page, concepts, len(hits), selection)

    def concept_posts(self, concept: str, limit: int = 20, **conditions: Unpack[Conditions]) -> FoundPosts:
        """The posts that hold a concept, spelled as `concepts` gives it; one for each text."""
        return self.search(limit=limit, copies=False, concept=concept, **conditions)

    def posts(self, **conditions: Unpack[Conditions]) -> Iterator[Post]:
        """Every post of the selection, without a limit."""
        return self.store.scan(self._selected(conditions))

    def to_frame(self, **conditions: Unpack[Conditions]) -> "pandas.DataFrame":
        """Every post of the selection, with a column for each field."""
        return as_frame(map(as_row, self.posts(**conditions)))

    def unknown_hashtag(
        self, hashtag: str | None = None, query: str | None = None
    ) -> tags.UnknownHashtag | None:
        """If no post has `hashtag`, or a #hashtag of `query`: an error that says so, with `near` matches."""
        return tags.unknown_hashtag(self.store, self.select(hashtag=hashtag, query=query))

    def note_on_unread(self, question: str, **conditions: Unpack[Conditions]) -> str | None:
        """Why a question may have no answer, if that is because the posts that match are not in English."""
        with collected_notes():
            return note_on_unread(self.store, as_text(question) or "", self.select(**conditions))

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
