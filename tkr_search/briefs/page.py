"""A page of sections, set as Markdown or as one HTML file. In both, users' text stays text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import regex

from tkr_search.concepts.timeline import Period
from tkr_search.wording import counted, readable_time, sparkline, without_controls

DISPUTED = "Disputed by"
# Markup within a line, and what would make its opening a list, a heading or a rule.
_MARKUP = regex.compile(r"[\\`*_\[\]<>|~&$#@]|^[-+=]|(?<=^\d+)[.)]|:(?=//)|(?<=www)\.")
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --quiet: #6b7280; --line: #8884; --accent: #2a7f9e }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0; overflow-wrap: anywhere }
h2 { font-size: 1.05rem; margin: 2rem 0 .4rem }
p { margin: .3rem 0 }
figure { margin: .9rem 0; break-inside: avoid }
figure figure { margin: .4rem 0 0; padding-left: .8rem; border-left: 3px solid #d97706 }
blockquote { margin: 0; overflow-wrap: anywhere }
figcaption, th, .summary { color: var(--quiet); font-size: .85rem; font-weight: normal }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .2rem .8rem .2rem 0; border-bottom: 1px solid var(--line) }
td { overflow-wrap: anywhere }
svg { display: block; width: 100%; height: 7rem; fill: var(--accent); border-bottom: 1px solid var(--line) }
svg + figcaption { display: flex; justify-content: space-between }
@media (prefers-color-scheme: dark) { :root { --quiet: #9ca3af; --accent: #5fb4d4 } }
</style>"""


class Quote(NamedTuple):
    """A post on the page. `context` is what that post itself quotes, and `dispute` a post that denies it."""

    text: str
    source: str
    context: str | None = None
    dispute: "Quote | None" = None


@dataclass(frozen=True)
class Section:
    """A part of a page, shown in the order of these fields. `volume` has no gaps."""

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


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(without_controls(text).split()))


def _markdown_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _markdown_quote(quote: Quote, label: str = "") -> Iterator[str]:
    yield f"{label}{_text(quote.source)}\n> {_text(quote.text)}"
    if quote.context:
        yield f"> > {_text(quote.context)}"
    if quote.dispute:
        yield from _markdown_quote(quote.dispute, f"**{DISPUTED}** ")


def _markdown_blocks(section: Section) -> Iterator[str]:
    yield f"## {section.title}"
    if section.note:
        yield _text(section.note)
    if section.volume:
        first, last = (readable_time(section.volume[at].period) for at in (0, -1))
        yield f"    {first} {sparkline([each.posts for each in section.volume], 48)} {last}"
    if section.rows:
        yield "\n".join(
            [
                _markdown_row(section.columns),
                "|---" * len(section.columns) + "|",
                *map(_markdown_row, section.rows),
            ]
        )
    for quote in section.quotes:
        yield from _markdown_quote(quote)


def as_markdown(page: Page) -> str:
    blocks = (block for section in page.sections for block in _markdown_blocks(section))
    return "\n\n".join([f"# {_text(page.title)}", _text(page.summary), *blocks]) + "\n"


def _element(tag: str, text: str, attributes: str = "") -> str:
    return f"<{tag}{attributes}>{escape(without_controls(text))}</{tag}>"


def _chart(volume: Sequence[Period]) -> str:
    highest, width = max(each.posts for each in volume), max(0.85, len(volume) / 400)
    bars = "".join(
        f'<rect x="{at}" y="{highest - each.posts}" width="{width}" height="{each.posts}">'
        f"<title>{readable_time(each.period)}: {counted(each.posts, 'post')}</title></rect>"
        for at, each in enumerate(volume)
        if each.posts
    )
    ends = "".join(_element("span", readable_time(volume[at].period)) for at in (0, -1))
    return (
        f'<figure><svg role="img" aria-label="Posts over time" viewBox="0 0 {len(volume)} {highest}" '
        f'preserveAspectRatio="none">{bars}</svg><figcaption>{ends}</figcaption></figure>'
    )


def _html_row(tag: str, cells: Iterable[str]) -> str:
    return f"<tr>{''.join(_element(tag, cell) for cell in cells)}</tr>"


def _html_quote(quote: Quote, label: str = "") -> str:
    text = _element("blockquote", quote.text, ' dir="auto"')
    text += _element("p", quote.context, ' class="summary" dir="auto"') if quote.context else ""
    text += _html_quote(quote.dispute, f"{DISPUTED} ") if quote.dispute else ""
    return f"<figure>{_element('figcaption', label + quote.source)}{text}</figure>"


def _html_blocks(section: Section) -> Iterator[str]:
    yield _element("h2", section.title)
    if section.note:
        yield _element("p", section.note)
    if section.volume:
        yield _chart(section.volume)
    if section.rows:
        yield from (
            "<table>",
            _html_row("th", section.columns),
            *(_html_row("td", row) for row in section.rows),
            "</table>",
        )
    yield from map(_html_quote, section.quotes)


def as_html(page: Page) -> str:
    top = [
        _element("title", page.title),
        _element("h1", page.title),
        _element("p", page.summary, ' class="summary"'),
    ]
    return (
        "\n".join([_HEAD, *top, *(block for section in page.sections for block in _html_blocks(section))])
        + "\n"
    )
