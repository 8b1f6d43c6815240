"""A brief as Markdown, in which users' text stays text."""

from collections.abc import Iterator, Sequence

import regex

from tkr_search.briefing.page import Page, Section
from tkr_search.wording import readable_time, sparkline, without_controls

# Markup within a line, and what would make its opening a list, a heading or a rule.
_MARKUP = regex.compile(r"[\\`*_\[\]<>|~&$#@]|^[-+=]|(?<=^\d+)[.)]|:(?=//)|(?<=www)\.")


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(without_controls(text).split()))


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _blocks(section: Section) -> Iterator[str]:
    yield f"## {section.title}"
    if section.note:
        yield _text(section.note)
    if section.volume:
        first, last = (readable_time(section.volume[at].period) for at in (0, -1))
        yield f"    {first} {sparkline([each.posts for each in section.volume], 48)} {last}"
    if section.rows:
        yield "\n".join(
            [_row(section.columns), "|---" * len(section.columns) + "|", *map(_row, section.rows)]
        )
    for quote in section.quotes:
        yield f"{_text(quote.source)}\n> {_text(quote.text)}"


def as_markdown(page: Page) -> str:
    blocks = (block for section in page.sections for block in _blocks(section))
    return "\n\n".join([f"# {_text(page.title)}", _text(page.summary), *blocks]) + "\n"
