"""The half of `Corpus` that reads."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from tkr_search.briefing import Brief, brief_of
from tkr_search.concepts import hashtags as tags
from tkr_search.concepts.contrast import Compared, compare
from tkr_search.concepts.counting import Tally, tally
from tkr_search.concepts.summary import Summary, summarize, with_concept
from tkr_search.concepts.timeline import Timeline, timeline_of
from tkr_search.corpus.keeping import KeptPosts
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.values import as_text
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.protocol import Interval
from tkr_search.indexing.text.hashtags import hashtag_key
from tkr_search.results import FoundPost, FoundPosts
from tkr_search.retrieval.sorting import sorted_hits
from tkr_search.selection import BadSelection, Conditions, Described, Selection, resolve
from tkr_search.selection.conditions import HashtagAndFilters, QueryAndFilters
from tkr_search.tables import Listing, frame_of, row_of
from tkr_search.themes import MOST_THEMES, Themes

if TYPE_CHECKING:
    import numpy
    import pandas

    from tkr_search.models.search_models import SearchModels

MOST_RESULTS = 10_000  # Elasticsearch's limit on one search
MOST_IN_A_BRIEF = 200


def _checked(name: str, count: int, least: int = 1, most: int = MOST_RESULTS) -> int:
    if not least <= count <= most:
        raise TkrError(f"{name} must be from {least} to {most:,}, not {count}.")
    return count


class Corpus(KeptPosts):
    """Posts in a SQLite file, or on a server at http(s)://HOST:PORT/NAME.

        corpus = Corpus("tkr.db", create=True)
        corpus.index("posts.jsonl")
        corpus.concepts("#OsselbyFlood", since="2025-03-04", where="likes>=10").to_frame()

    Every look-up selects posts alike: by a `hashtag`, by a `query` whose every word and #hashtag they must
    hold, by `since` and `until`, by `author`, by `language`, and by conditions `where` on their fields. A
    mistyped hashtag or value gets a logged warning with near matches, and a mistyped field an error.

    `device` is where the models of a broad search and of themes run. A store of an earlier release is
    upgraded when it is opened, with so many `workers`.
    """

    def select(self, **conditions: Unpack[Conditions]) -> Selection:
        """What the conditions mean in this store. Raises TkrError if they are bad."""
        return resolve(self.store, conditions)

    def _selected(self, conditions: Conditions) -> Selection:
        selection = self.select(**conditions)
        tags.warn_if_mistyped(self.store, selection)
        return selection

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
        sizes = _checked("k", k), _checked("examples", examples, 0), _checked("related", related, 0)
        summary = summarize(self.store, selection, Described.of(conditions), *sizes)
        if not summary.posts:
            tags.warn_if_mistyped(self.store, selection)
        return summary

    def concept_posts(self, concept: str, limit: int = 20, **conditions: Unpack[Conditions]) -> Listing[Post]:
        """The posts that hold a concept, spelled as `concepts` gives it; one for each text."""
        selection = with_concept(self.store, self._selected(conditions), as_text(concept) or "")
        return Listing(hit.post for hit in self.store.search(selection, _checked("limit", limit)))

    def compare(self, first: str | Conditions, second: str | Conditions, k: int = 8) -> Compared:
        """The k concepts that most set each side apart from the other. A side is a hashtag or a selection:

        corpus.compare("OsselbyFlood", "PetrelLaunch")
        corpus.compare({"where": "airline=Petrel"}, {"query": "bridge", "since": "2025-03-05"})
        """
        sides = [Conditions(hashtag=side) if isinstance(side, str) else side for side in (first, second)]
        return compare(
            self.store, [(self.select(**side), Described.of(side)) for side in sides], _checked("k", k)
        )

    def themes(self, n: int | None = None, *, examples: int = 3, **conditions: Unpack[Conditions]) -> Themes:
        """Groups the posts into `n` themes, or a number that suits them. It loads a small model.

        found = corpus.themes(where="airline=Petrel")
        corpus.set_fields((post, {"theme": theme.theme}) for post, theme in found.assigned() if theme)
        """
        from tkr_search.themes.finding import find_themes

        n = None if n is None else _checked("n", n, most=MOST_THEMES)
        selection, described = self._selected(conditions), Described.of(conditions)
        return find_themes(
            self.store, selection, described, self._embed, n, _checked("examples", examples, 0)
        )

    def brief(self, hashtag: str | None = None, n: int = 12, **others: Unpack[QueryAndFilters]) -> Brief:
        """What happened: concepts, volume, `n` telling posts in order of time, key figures and accounts.
        Raises TkrError if no post has the hashtag."""
        conditions: Conditions = {"hashtag": hashtag, **others}
        selection = self.select(**conditions)
        found = brief_of(
            self.store, selection, Described.of(conditions), _checked("n", n, most=MOST_IN_A_BRIEF)
        )
        if not found.total:
            tags.warn_if_mistyped(self.store, selection)
        return found

    def count(self, by: str, limit: int | None = None, **conditions: Unpack[Conditions]) -> Tally:
        """Numbers of posts by "hour", "day", "month", "author", "mention", "reposted" (account), "hashtag",
        "language" or a field's name. Without a `limit`, every value is there."""
        if limit is not None and limit < 1:
            raise TkrError(f"limit must be 1 or more, not {limit}.")
        return tally(self.store, self._selected(conditions), as_text(by) or "", limit)

    def hashtags(
        self, limit: int = 20, *, prefix: str = "", **conditions: Unpack[Conditions]
    ) -> Listing[tags.HashtagCount]:
        """The largest hashtags that begin with `prefix`."""
        selection, limit = self._selected(conditions), _checked("limit", limit)
        return Listing(tags.largest_hashtags(self.store, selection, limit, hashtag_key(prefix)))

    def rising(self, limit: int = 20, **conditions: Unpack[Conditions]) -> Listing[tags.Rise]:
        """The hashtags that grew most in the period, by default the last week of the posts selected."""
        return Listing(tags.rising_hashtags(self.store, self._selected(conditions), _checked("limit", limit)))

    def timeline(
        self,
        hashtag: str | None = None,
        *,
        interval: Interval | None = None,
        **others: Unpack[QueryAndFilters],
    ) -> Timeline:
        """Numbers of posts by "hour", "day" or "month"; by default, whichever suits a chart."""
        return timeline_of(self.store, self._selected({"hashtag": hashtag, **others}), interval)

    def search(
        self,
        query: str | None = None,
        limit: int = 20,
        *,
        copies: bool = True,
        broad: bool = False,
        sort: str = "best",
        **others: Unpack[HashtagAndFilters],
    ) -> FoundPosts:
        """The posts that hold every word of `query`. Without `copies`, one for each text. They `sort` as
        "best", "newest", "oldest", or by a field of numbers, the largest first.

        A `broad` search ranks posts by topic instead, whichever words they hold. It loads two small models.
        """
        selection, limit = self._selected({"query": query, **others}), _checked("limit", limit)
        if not broad:
            hits = sorted_hits(self.store, selection, sort, limit, copies)
            return FoundPosts(FoundPost.of(hit.post, hit.analysis) for hit in hits)
        from tkr_search.retrieval.pipelines import broad_search

        if not (text := as_text(query)) or sort != "best":
            raise BadSelection("A broad search needs a query, and sorts only by its own score.")
        found, concepts = broad_search(
            self.store, self._models, text, selection._replace(terms=()), limit, copies
        )
        return FoundPosts((FoundPost.of(*hit) for hit in found), concepts)

    def posts(self, **conditions: Unpack[Conditions]) -> Iterator[Post]:
        """Every post of the selection, without a limit."""
        return self.store.scan(self._selected(conditions))

    def to_frame(self, **conditions: Unpack[Conditions]) -> "pandas.DataFrame":
        """Every post of the selection, with a column for each field."""
        return frame_of(map(row_of, self.posts(**conditions)))

    def unknown_hashtag(
        self, hashtag: str | None = None, query: str | None = None
    ) -> tags.UnknownHashtag | None:
        """If no post has `hashtag`, or a #hashtag of `query`: an error that says so, with `near` matches."""
        return tags.unknown_hashtag(self.store, self.select(hashtag=hashtag, query=query))

    def _embed(self, texts: Sequence[str]) -> "list[numpy.ndarray]":
        return self._models.embedder.embed(texts)

    @cached_property
    def _models(self) -> "SearchModels":
        from tkr_search.models.runtime import Runtime
        from tkr_search.models.search_models import SearchModels

        return SearchModels(Runtime(self._device, int8=True))
