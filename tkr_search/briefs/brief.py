"""What happened in a selection, told in its own posts and counts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from tkr_search.briefs.figures import Figure, key_figures
from tkr_search.briefs.key_posts import key_texts
from tkr_search.briefs.page import Page, Quote, Section, as_html, as_markdown
from tkr_search.concepts.counts import Count, tally
from tkr_search.concepts.ranking import Concept
from tkr_search.concepts.sample import sample_texts
from tkr_search.concepts.summary import summarize
from tkr_search.concepts.timeline import Period, Timeline, count_over_time, without_strays
from tkr_search.found import FoundPost
from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.indexing.text.cleanup import decode_entities
from tkr_search.selection import Described
from tkr_search.tables import Table, as_row
from tkr_search.wording import counted, quote_in_words, readable_time

_FIGURES = "As several posts gave them, right or wrong; a late value that few gave is missing."
SAMPLE = 30_000
_CONCEPTS, _ACCOUNTS, _PEAKS = 10, 5, 3
_COUNTED_BY = {"active": "author", "mentioned": "mention", "reposted": "reposted"}


@dataclass(frozen=True)
class Brief(Described, Table):
    """What happened in a selection.

    Of the `total` posts selected, `undated` have no time, `outside` lie before or after the timeline, and
    `anonymous` have no author. `posts` and `figures` come from `sampled` of their distinct `texts`; all else
    counts every post. `accounts` has the most "active", "mentioned" and "reposted".
    """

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

    def page(self) -> Page:
        """The brief in words, as sections that the terminal, Markdown and HTML each set in their own way."""
        return Page(self.in_words(), _summary(self), list(_sections(self)))

    def to_markdown(self) -> str:
        """The brief as one page of Markdown."""
        return as_markdown(self.page())

    def to_html(self) -> str:
        """The brief as a self-contained web page."""
        return as_html(self.page())


def _accounts(store: Store, selection: Selection) -> tuple[dict[str, list[Count]], int]:
    """The leading accounts of each kind, and the number of posts without an author."""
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
        posts=[FoundPost.from_post(text.post, text.analysis) for text in key_texts(sample, limit)],
        figures=key_figures(sample),
        accounts=accounts,
    )


def _summary(brief: Brief) -> str:
    if not brief.total:
        return "No post is selected."
    periods = [readable_time(each.period) for each in brief.timeline.periods]
    parts = [f"{counted(brief.total, 'post')}, {brief.texts:,} distinct"]
    parts += [f", {' to '.join(dict.fromkeys([periods[0], periods[-1]]))} UTC"] if periods else []
    parts += [f", but for {brief.outside:,} from before or after"] if brief.outside else []
    parts += [f". {counted(brief.undated, 'post')} with no date." if brief.undated else ". All have a date."]
    if brief.sampled < brief.texts:
        parts.append(f" The posts and figures below come from a sample of {brief.sampled:,}.")
    return "".join(parts)


def _sections(brief: Brief) -> Iterator[Section]:
    if brief.concepts:
        yield Section("Concepts", ", ".join(f"{each.concept} ({each.count:,})" for each in brief.concepts))
    if len(brief.timeline.periods) > 1:
        peaks = "; ".join(
            f"{readable_time(each.period)} ({counted(each.posts, 'post')})" for each in brief.peaks
        )
        note = f"Peaks: {peaks}." if peaks else "No clear peak."
        yield Section(f"Posts by {brief.timeline.interval}", note, brief.timeline.without_gaps())
    if brief.posts:
        sources = ([readable_time(post.created_at), post.author, f"id {post.id}"] for post in brief.posts)
        quotes = [
            Quote(decode_entities(post.text), " · ".join(filter(None, source)), quote_in_words(post.quote))
            for post, source in zip(brief.posts, sources, strict=True)
        ]
        yield Section("What happened", quotes=quotes)
    if brief.figures:
        rows = [
            (
                "" if at else figure.what,
                f"{each.value:,}",
                f"{each.texts:,}",
                readable_time(each.time),
                each.id,
            )
            for figure in brief.figures
            for at, each in enumerate(figure.values)
        ]
        yield Section(
            "Key figures", _FIGURES, columns=("what", "value", "posts", "first given", "in post"), rows=rows
        )
    if accounts := {f"most {kind}": own for kind, own in brief.accounts.items() if own}:
        cells = ([f"{each.value} ({each.posts:,})" for each in own] for own in accounts.values())
        note = f"{counted(brief.anonymous, 'post')} with no author." if brief.anonymous else ""
        yield Section("Accounts", note, columns=list(accounts), rows=list(zip_longest(*cells, fillvalue="")))
