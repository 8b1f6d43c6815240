"""A brief in words, as sections that the terminal, Markdown and HTML each set in their own way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from tkr_search.concepts.timeline import Period
from tkr_search.indexing.text.cleaning import decode_entities
from tkr_search.wording import counted, readable_time

if TYPE_CHECKING:
    from tkr_search.briefing.brief import Brief

_FIGURES = "As several posts gave them, right or wrong; a late value that few gave is missing."


class Quote(NamedTuple):
    text: str
    source: str


@dataclass(frozen=True)
class Section:
    """Its parts come in this order. `volume` has every period from the first to the last."""

    title: str
    note: str = ""
    volume: Sequence[Period] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    quotes: Sequence[Quote] = ()


class Page(NamedTuple):
    title: str
    summary: str
    sections: list[Section]


def _summary(brief: "Brief") -> str:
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


def _sections(brief: "Brief") -> Iterator[Section]:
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
            Quote(decode_entities(post.text), " · ".join(filter(None, source)))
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


def _page(brief: "Brief") -> Page:
    return Page(brief.in_words(), _summary(brief), list(_sections(brief)))
