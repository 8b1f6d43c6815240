from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from tkr_search.briefing.choosing import telling
from tkr_search.briefing.figures import Figure, key_figures
from tkr_search.briefing.html import as_html
from tkr_search.briefing.markdown import as_markdown
from tkr_search.briefing.page import _page
from tkr_search.concepts.counting import Count, tally
from tkr_search.concepts.ranking import Concept
from tkr_search.concepts.summary import summarize
from tkr_search.concepts.texts import sample_texts
from tkr_search.concepts.timeline import Period, Timeline, count_over_time, without_strays
from tkr_search.found import FoundPost
from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.selection import Described
from tkr_search.tables import Table, as_row

SAMPLE = 30_000
_CONCEPTS, _ACCOUNTS, _PEAKS = 10, 5, 3
_COUNTED_BY = {"active": "author", "mentioned": "mention", "reposted": "reposted"}


@dataclass(frozen=True)
class Brief(Described, Table):
    """Of the `total` posts selected, `undated` have no time, `outside` lie before or after the timeline, and
    `anonymous` have no author. `posts` and `figures` come from `sampled` of their distinct `texts`; all else
    counts every post. `accounts` has the most "active", "mentioned" and "reposted"."""

    total: int
    texts: int
    sampled: int
    undated: int
    outside: int
    anonymous: int
    concepts: list[Concept]
    timeline: Timeline
    peaks: list[Period]
    posts: list[FoundPost]
    figures: list[Figure]
    accounts: dict[str, list[Count]]

    def rows(self) -> Iterable[dict[str, Any]]:
        return map(as_row, self.posts)

    def to_markdown(self) -> str:
        """The brief as one page of Markdown."""
        return as_markdown(_page(self))

    def to_html(self) -> str:
        """The brief as a self-contained web page."""
        return as_html(_page(self))


def _accounts(store: Store, selection: Selection) -> tuple[dict[str, list[Count]], int]:
    """And the number of posts without an author."""
    if store.stats().format_version < 2:
        return {kind: [] for kind in _COUNTED_BY}, 0
    tallies = {kind: tally(store, selection, by, _ACCOUNTS) for kind, by in _COUNTED_BY.items()}
    return {kind: each.counts for kind, each in tallies.items()}, tallies["active"].missing


def make_brief(store: Store, selection: Selection, described: Described, limit: int) -> Brief:
    summary = summarize(store, selection, described, _CONCEPTS, 0, 0)
    with store.snapshot():
        size, timeline = store.size(selection), count_over_time(store, without_strays(store, selection), None)
        accounts, anonymous = _accounts(store, selection)
    sample = sample_texts(store, selection, SAMPLE)
    return Brief(
        **vars(described),
        total=summary.posts,
        texts=summary.texts,
        sampled=len(sample),
        undated=size.posts - size.dated,
        outside=size.dated - sum(each.posts for each in timeline.periods),
        anonymous=anonymous,
        concepts=summary.concepts,
        timeline=replace(timeline, undated=size.posts - size.dated),
        peaks=timeline.peaks(_PEAKS),
        posts=[FoundPost.from_post(text.post, text.analysis) for text in telling(sample, limit)],
        figures=key_figures(sample),
        accounts=accounts,
    )
