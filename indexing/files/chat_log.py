"""A chat saved as text, as WhatsApp does it. A message opens with its time and sender, and may run on:

14/03/2025, 18:30 - Mirel: Hello
[3/14/25, 6:30:05 PM] Mirel: Hello
"""

import re
from collections.abc import Iterator

from tkr_search.indexing.files.items import Record, Skip
from tkr_search.indexing.files.limits import MAX_POST_CHARS
from tkr_search.indexing.files.text import LINE_TOO_LONG, Text

_DAY = r"\d{1,4}[/.-] ?\d\d?[/.-] ?\d{1,4}\.?"
_CLOCK = r"(?:[^\W\d]{2} ?)?\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[^\W\d_]{1,8}\.?(?:\s?[mM]\.)?)?"
_OPENING = re.compile(
    rf"[\u200e\u200f]*(?P<bracket>\[)?(?:(?P<day>{_DAY})[,،]? (?:\w{{1,3}} )?(?P<clock>{_CLOCK})"
    rf"|(?P<first_clock>{_CLOCK}), (?P<last_day>{_DAY}))(?(bracket)\]:?|(?: [-–]|:)) "
    r"(?:(?P<sender>[^:]{1,100}): )?"
)


def is_chat_log(first_lines: list[str]) -> bool:
    """The first line may be a title, and any may be the rest of a long message."""
    openings = [_OPENING.match(line) for line in first_lines if line.strip()]
    return any(openings[:5]) and any(found and found["sender"] for found in openings)


def _message(opening: re.Match[str], lines: list[str], file: str, number: int) -> Record | Skip:
    if not opening["sender"]:
        return Skip("not_a_post", file, number, "a notice in a chat")
    clock = re.sub(r"(?<=\d)\.(?=\d)", ":", opening["clock"] or opening["first_clock"])
    time = " ".join([opening["day"] or opening["last_day"], *clock.split()])
    fields = {
        "text": "".join(lines).strip(),
        "author": opening["sender"],
        "date": time,
        "visibility": "private",
    }
    return Record(fields, file, number)


def read(text: Text) -> Iterator[Record | Skip]:
    opening, lines, first, length = None, [], 0, 0
    for number, line in enumerate(text.lines(), 1):
        if line is None:
            yield Skip("too_long", text.file, number, LINE_TOO_LONG)
        elif found := _OPENING.match(line):
            if opening:
                yield _message(opening, lines, text.file, first)
            opening, lines, first, length = found, [line[found.end() :]], number, len(line)
        elif not opening and not line.isspace():
            yield Skip("not_a_post", text.file, number, "a title above a chat")
        elif length <= 2 * MAX_POST_CHARS:  # past that it is refused whatever follows
            lines.append(line)
            length += len(line)
    if opening:
        yield _message(opening, lines, text.file, first)
