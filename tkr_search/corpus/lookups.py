"""The part of `Corpus` that sums posts up."""

from typing import Unpack

from tkr_search.briefing import Brief, make_brief
from tkr_search.concepts import hashtags as tags
from tkr_search.concepts.contrast import Compared, compare
from tkr_search.concepts.counting import Tally, tally
from tkr_search.concepts.summary import Summary, summarize
from tkr_search.concepts.timeline import Timeline, count_over_time
from tkr_search.corpus.searching import SearchedPosts, checked
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.values import as_text
from tkr_search.indexing.stores.protocol import Interval
from tkr_search.indexing.text.hashtags import hashtag_key
from tkr_search.selection import Conditions, Described
from tkr_search.selection.conditions import QueryAndFilters
from tkr_search.tables import Listing
from tkr_search.themes import MOST_THEMES, Themes

MOST_IN_A_BRIEF = 200


class Corpus(SearchedPosts):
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
        sizes = checked("k", k), checked("examples", examples, 0), checked("related", related, 0)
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
            self.store, [(self.select(**side), Described.from_conditions(side)) for side in sides], checked("k", k)
        )

    def themes(self, n: int | None = None, *, examples: int = 3, **conditions: Unpack[Conditions]) -> Themes:
        """Groups the posts into `n` themes, or a number that suits them. It loads a small model.

        found = corpus.themes(where="airline=Petrel")
        corpus.set_fields((post, {"theme": theme.theme}) for post, theme in found.assigned() if theme)
        """
        from tkr_search.themes.finding import find_themes

        n = None if n is None else checked("n", n, most=MOST_THEMES)
        selection, described = self._selected(conditions), Described.from_conditions(conditions)
        return find_themes(self.store, selection, described, self._embed, n, checked("examples", examples, 0))

    def brief(self, hashtag: str | None = None, n: int = 12, **others: Unpack[QueryAndFilters]) -> Brief:
        """What happened: concepts, volume, `n` telling posts in order of time, key figures and accounts.
        Raises TkrError if no post has the hashtag."""
        conditions: Conditions = {"hashtag": hashtag, **others}
        selection = self.select(**conditions)
        found = make_brief(
            self.store, selection, Described.from_conditions(conditions), checked("n", n, most=MOST_IN_A_BRIEF)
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
        selection, limit = self._selected(conditions), checked("limit", limit)
        return Listing(tags.largest_hashtags(self.store, selection, limit, hashtag_key(prefix)))

    def suggest(self, typed: str, limit: int = 8) -> Listing[tags.HashtagCount]:
        """The hashtags that someone who has typed this may be looking for."""
        return Listing(tags.suggested_hashtags(self.store, hashtag_key(typed), checked("limit", limit)))

    def rising(self, limit: int = 20, **conditions: Unpack[Conditions]) -> Listing[tags.Rise]:
        """The hashtags that grew most in the period, by default the last week of the posts selected."""
        return Listing(tags.rising_hashtags(self.store, self._selected(conditions), checked("limit", limit)))

    def timeline(
        self,
        hashtag: str | None = None,
        *,
        interval: Interval | None = None,
        **others: Unpack[QueryAndFilters],
    ) -> Timeline:
        """Numbers of posts by "hour", "day" or "month"; by default, whichever suits a chart."""
        return count_over_time(self.store, self._selected({"hashtag": hashtag, **others}), interval)
