"""Chats saved as text, as records that are private. A message opens with its time and sender:

14/03/2025, 18:30 - Mirel: Hello            WhatsApp, with the words for the time in any language
[3/14/25, 6:30:05 PM] Mirel: Hello
[3/14/2025 6:30 PM] mirel                   Discord and Telegram, with the text on the next lines
Mirel, [14.03.2025 18:30]
"""

import re
from collections.abc import Iterator

from tkr_search.indexing.files.items import Record, Skip
from tkr_search.indexing.files.limits import MAX_POST_CHARS
from tkr_search.indexing.files.text import LINE_TOO_LONG, Text

_DAY = r"\d{1,4}[/.-] ?(?:\d\d?|[^\W\d]{3})[/.-] ?\d{1,4}\.?(?: ?[гжрy]\.)?"
_WORDS = r"[^\d\[\]:,;|\t–-]{0,18}?"  # such as "klo", "下午" and "de la tarde"
_CLOCK = rf"{_WORDS}\d\d?(?:[:.]|\s?h\s?)\d\d(?:(?:[:.]|\smin\s)\d\d)?{_WORDS}"
_STAMP = rf"(?:(?P<day>{_DAY})[,،]?\s(?P<clock>{_CLOCK})|(?P<first_clock>{_CLOCK}), (?P<last_day>{_DAY}))"
_INLINE = re.compile(
    rf"[\u200e\u200f]*(?P<bracket>\[)?{_STAMP}(?(bracket)\]:?|(?: [-–]|:)) (?:(?P<sender>[^:]{{1,100}}): )?"
)
_DISCORD = re.compile(rf"\[{_STAMP}\] (?P<sender>[^\r\n]{{1,40}}?)(?: \(pinned\))?\s*$")
_TELEGRAM = re.compile(rf"(?P<sender>[^\r\n]{{1,100}}), \[{_STAMP}\]\s*$")
_DISCORD_TITLE = re.compile(r"\s*(?:=+\s+)?Guild: .*\s+Channel: ")
_DISCORD_EXTRAS = re.compile(r"^(?:\{(?:Attachments|Embed|Reactions|Stickers)\}|={40,})\s*$", re.MULTILINE)
_TITLE_LINES, _SAMPLE_LINES = 4, 200


def find_opening(text: Text) -> re.Pattern[str] | None:
    """The pattern of the lines that open a message, or None if the text is no chat."""
    if _DISCORD_TITLE.match(text.head(_TITLE_LINES)):
        return _DISCORD
    for opening in (_INLINE, _DISCORD, _TELEGRAM):
        is_near_top = any(map(opening.match, _first_lines(text, _TITLE_LINES + 1)))
        if is_near_top and _is_chat(_first_lines(text, _SAMPLE_LINES), opening):
            return opening
    return None


def _first_lines(text: Text, count: int) -> list[str]:
    return [line for line in text.head(count).splitlines() if line.strip()][:count]


def _is_chat(lines: list[str], opening: re.Pattern[str]) -> bool:
    """A list of posts may have a few lines with a time. A chat starts with one, or has many under a title."""
    found = {number: match for number, line in enumerate(lines) if (match := opening.match(line))}
    if not any(match["sender"] for match in found.values()):
        return False
    with_text_below = sum(number + 1 not in found for number in found if number + 1 < len(lines))
    if opening is not _INLINE and 2 * with_text_below <= len(found):
        return False  # such lines are posts themselves
    return len(lines) <= 2 if len(found) == 1 else 0 in found or 5 * len(found) >= len(lines)


def read(text: Text, opening: re.Pattern[str]) -> Iterator[Record | Skip]:
    opened, lines, first, length = None, [], 0, 0
    for number, line in enumerate(text.lines(), 1):
        if line is None:
            yield Skip("too_long", text.file, number, LINE_TOO_LONG)
        elif found := opening.match(line):
            if opened:
                yield _message(opened, lines, text.file, first)
            opened, lines, first, length = found, [line[found.end() :]], number, len(line)
        elif not opened and not line.isspace():
            yield Skip("not_a_post", text.file, number, "a title above a chat")
        elif length <= 2 * MAX_POST_CHARS:  # past that it is refused whatever follows
            lines.append(line)
            length += len(line)
    if opened:
        yield _message(opened, lines, text.file, first)


def _message(opened: re.Match[str], lines: list[str], file: str, number: int) -> Record | Skip:
    if not opened["sender"]:
        return Skip("not_a_post", file, number, "a notice in a chat")
    clock = re.sub(r"(?<=\d)(?:\.|\s?h\s?|\smin\s)(?=\d)", ":", opened["clock"] or opened["first_clock"])
    clock = re.sub(r"^(?:klo|kl\.|um|om|at|às|à)\s|\ss$", "", clock)
    time = " ".join([opened["day"] or opened["last_day"], *clock.split()])
    said = "".join(lines)
    if opened.re is _DISCORD:
        said = _DISCORD_EXTRAS.split(said)[0]
    fields = {"text": said.strip(), "author": opened["sender"], "date": time, "visibility": "private"}
    return Record(fields, file, number)
