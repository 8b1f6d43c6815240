"""A brief, and its wording as a page."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from tkr_search.briefs.page import Page, Quote, Section, as_html, as_markdown
from tkr_search.concepts.counts import Count
from tkr_search.concepts.ranking import Concept
from tkr_search.concepts.timeline import Period, Timeline
from tkr_search.found import FoundPost
from tkr_search.indexing.text.cleanup import decode_entities
from tkr_search.selection import Described
from tkr_search.tables import Table, as_row
from tkr_search.wording import counted, quote_in_words, readable_time

_FIGURES = "The latest answer that several authors bear out, after the values that it replaced."


@dataclass(frozen=True)
class Reported:
    """A value that so many of the `texts` read give, from `time` to `last_time`. `id` and `text` are the
    first's."""

    value: int | float
    texts: int
    time: str | None
    last_time: str | None
    id: str
    text: str


@dataclass(frozen=True)
class Figure:
    """The answer to a `question`, with its probability `score`. It is the last of the `values`."""

    what: str
    question: str
    score: float
    values: list[Reported]


@dataclass(frozen=True)
class Dispute:
    """The post at that `position` of a brief, whose `id` this is, is denied `by` a reply or a later post."""

    position: int
    id: str
    by: FoundPost


@dataclass(frozen=True)
class Brief(Described, Table):
    """What happened in a selection.

    Of the `total` posts selected, `undated` have no time, `outside` lie before or after the timeline, and
    `anonymous` have no author. `posts` and `figures` come from `sampled` of their distinct `texts`; all else
    counts every post. `accounts` has the most "active", "mentioned" and "reposted". Where posts count their
    own reposts, in `reposts_field`, each of the last has their `sum`. `note` says why there are no `figures`.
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
    reposts_field: str | None
    disputes: list[Dispute]
    note: str | None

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


def _summary(brief: Brief) -> str:
    if not brief.total:
        return "No post is selected."
    periods = [readable_time(each.period) for each in brief.timeline.periods]
    parts = [f"{counted(brief.total, 'post')}, {brief.texts:,} distinct"]
    parts += (
        [f", {' to '.join(dict.fromkeys([periods[0], periods[-1]]))} {brief.timeline.timezone}"]
        if periods
        else []
    )
    parts += [f", but for {brief.outside:,} from before or after"] if brief.outside else []
    parts += [f". {counted(brief.undated, 'post')} with no date." if brief.undated else ". All have a date."]
    if brief.sampled < brief.texts:
        parts.append(f" The posts and figures below come from a sample of {brief.sampled:,}.")
    return "".join(parts)


def _quote(post: FoundPost, zone: str, disputed_by: FoundPost | None = None) -> Quote:
    source = " · ".join(filter(None, [readable_time(post.created_at, zone), post.author, f"id {post.id}"]))
    dispute = _quote(disputed_by, zone) if disputed_by else None
    return Quote(decode_entities(post.text), source, quote_in_words(post.quote), dispute)


def _figure_rows(figure: Figure, zone: str) -> Iterator[tuple[str, ...]]:
    for each in figure.values:
        what = figure.what if each is figure.values[-1] else f"{figure.what}, earlier"
        yield what, f"{each.value:,}", readable_time(each.time, zone), each.id


def _account_section(brief: Brief) -> Iterator[Section]:
    if accounts := {f"most {kind}": own for kind, own in brief.accounts.items() if own}:
        cells = ([f"{each.value} ({each.sum or each.posts:,})" for each in own] for own in accounts.values())
        notes = [f"{counted(brief.anonymous, 'post')} with no author."] * bool(brief.anonymous)
        notes += [f"Reposts are by the posts' own {brief.reposts_field}."] * bool(brief.reposts_field)
        rows = list(zip_longest(*cells, fillvalue=""))
        yield Section("Accounts", " ".join(notes), columns=list(accounts), rows=rows)


def _sections(brief: Brief) -> Iterator[Section]:
    if brief.concepts:
        yield Section("Concepts", ", ".join(f"{each.concept} ({each.count:,})" for each in brief.concepts))
    if len(brief.timeline.periods) > 1:
        peaks = "; ".join(
            f"{readable_time(each.period)} ({counted(each.posts, 'post')})" for each in brief.peaks
        )
        note = f"Peaks: {peaks}." if peaks else "No clear peak."
        yield Section(f"Posts by {brief.timeline.interval}", note, brief.timeline.without_gaps())
    zone, disputes = brief.timeline.timezone, {each.position: each.by for each in brief.disputes}
    if brief.posts:
        quotes = [_quote(post, zone, disputes.get(at)) for at, post in enumerate(brief.posts)]
        yield Section("What happened", quotes=quotes)
    if brief.total:
        rows = [row for figure in brief.figures for row in _figure_rows(figure, zone)]
        columns = "what", "value", "first given", "in post"
        standing = (figure.values[-1] for figure in brief.figures)
        sources = [Quote(decode_entities(each.text), f"id {each.id}") for each in standing]
        yield Section("Key figures", brief.note or _FIGURES, columns=columns, rows=rows, quotes=sources)
    yield from _account_section(brief)
