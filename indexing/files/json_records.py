"""JSON as records: one object a line, arrays of any size, and objects spread over lines."""

import json
import re
from collections.abc import Callable, Generator, Iterator
from typing import Any

from tkr_search.indexing.files.items import Record, Skip
from tkr_search.indexing.files.limits import MAX_LINE_CHARS, MAX_NESTING
from tkr_search.indexing.files.text import LINE_TOO_LONG, Text

# The standard library's takes NaN, half an emoji and a raw tab, which Python scripts and scrapers write.
# Given a text and a place in it, it returns the value that starts there and the place of its end.
parse_at = json.JSONDecoder(strict=False).raw_decode
TOO_DEEP = f"nested over {MAX_NESTING} levels deep"
_LINE_VALUE_START = re.compile(r"[^\s,\ufeff\x1a\x1e]")
LIST_NAMES = tuple("orderedItems data posts tweets statuses feed items results records messages".split())
_NAMED_LIST = re.compile(rf'"(?:{"|".join(LIST_NAMES)})"\s*:\s*\[')
_KEY = re.compile(r'"([^"\\]*)"\s*:')
_CHATS, _LIST_OF_CHATS = ("chats", "left_chats"), "list"  # Telegram's export of an account
_ASSIGNMENT = re.compile(r"(?:window|Grailbird)\.[\w.]+\s*=")
_VALUE_START = re.compile(r"[^\s,;\ufeff\x1a]")
_UNINDENTED_OBJECT = re.compile(r"\n\{")
_LEAST_GROWTH = 1 << 14
_LOOK_BACK = 200
_LONGEST_TOKEN = 12
Wrap = Callable[[Any], Any]  # puts a value back into what stood around it
Items = Generator[Record | Skip, None, bool]  # returns whether the end of its value was reached


def entry(value: Any, spelling: str, file: str, line: int) -> Record | Skip:
    """`spelling` is the text that `value` was parsed from."""
    if not isinstance(value, dict):
        return Skip("not_an_object", file, line, "not a JSON object")
    if len(spelling) > 2 * MAX_NESTING and _could_be_too_deep(spelling) and _is_too_deep(value):
        return Skip("too_deep", file, line, TOO_DEEP)
    return Record(value, file, line)


def not_valid(error: ValueError) -> str:
    cause = getattr(error, "msg", str(error)).removesuffix(" at").removesuffix(" starting").lower()
    return f"not valid JSON ({cause})"


def _could_be_too_deep(spelling: str) -> bool:
    return spelling.count("{") + spelling.count("[") > MAX_NESTING


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        inside = (item.values() if isinstance(item, dict) else item for item in level)
        level = [child for children in inside for child in children if isinstance(child, dict | list)]
        if not level:
            return False
    return True


def read_json_lines(text: Text) -> Iterator[Record | Skip]:
    for number, line in enumerate(text.lines(), 1):
        if line is None:
            yield Skip("too_long", text.file, number, LINE_TOO_LONG)
        else:
            yield from _entries(line, text.file, number)


def _entries(line: str, file: str, number: int) -> Iterator[Record | Skip]:
    """Also takes what joining files leaves behind: byte order marks, and objects with no line end between."""
    end = 0
    while found := _LINE_VALUE_START.search(line, end):
        start = found.start()
        try:
            value, end = parse_at(line, start)
        except RecursionError:
            yield Skip("too_deep", file, number, TOO_DEEP)
            return
        except ValueError as error:
            reason = "broken_line" if line[-1] in "\r\n" or line[start] != "{" else "cut_short"
            yield Skip(reason, file, number, not_valid(error))
            return
        spelling = line[start:end]
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            yield from (entry(item, spelling, file, number) for item in value)
        elif isinstance(value, dict) or spelling == line.strip():
            yield entry(value, spelling, file, number)
        else:
            yield Skip("broken_line", file, number, "not a JSON object")
            return


class _Window:
    def __init__(self, text: Text) -> None:
        self.file = text.file
        self._pieces = text.pieces()
        self.text = ""
        self.at = 0
        self.line = 1

    def grow(self) -> bool:
        """Doubles what lies ahead, so that a long entry is decoded only a few times."""
        ahead = len(self.text) - self.at
        parts, missing = [], min(max(ahead, _LEAST_GROWTH), MAX_LINE_CHARS - ahead)
        for piece in self._pieces:
            parts.append(piece)
            missing -= len(piece)
            if missing < 0:
                break
        dropped = max(self.at - _LOOK_BACK, 0)
        self.text = self.text[dropped:] + "".join(parts)
        self.at -= dropped
        return any(parts)

    def move_to(self, position: int) -> None:
        self.line += self.text.count("\n", self.at, position)
        self.at = position

    def find(self, pattern: re.Pattern[str]) -> str:
        """Moves to the next match and returns it, or to the end and returns nothing."""
        while not (match := pattern.search(self.text, self.at)):
            self.move_to(max(self.at, len(self.text) - _LOOK_BACK))
            if not self.grow():
                return ""
        self.move_to(match.start())
        return match[0]

    def decode(self, wrap: Wrap) -> tuple[Record | Skip, bool]:
        """The next value as an entry, and whether its end was found and passed."""
        while True:
            try:
                value, end = parse_at(self.text, self.at)
            except RecursionError:
                return self._broken("too_deep", TOO_DEEP)
            except ValueError as error:
                if not self._ran_out(error):
                    return self._broken("broken_line", not_valid(error))
                if len(self.text) - self.at > MAX_LINE_CHARS:
                    return self._broken("too_long", f"over {MAX_LINE_CHARS:,} characters")
                if not self.grow():
                    return self._broken("cut_short", "the file ends inside this entry")
            else:
                if end < len(self.text) or isinstance(value, dict) or not self.grow():
                    item = entry(wrap(value), self.text[self.at : end], self.file, self.line)
                    self.move_to(end)
                    return item, True

    def _broken(self, reason: str, detail: str) -> tuple[Skip, bool]:
        return Skip(reason, self.file, self.line, detail), False

    def _ran_out(self, error: Any) -> bool:
        near_end = getattr(error, "pos", 0) >= len(self.text) - _LONGEST_TOKEN
        return near_end or str(error).startswith("Unterminated string")

    def pass_broken_entry(self) -> bool:
        """The next entry is the next line that opens an object at the same indentation."""
        before = self.text[max(self.at - _LOOK_BACK, 0) : self.at].rpartition("\n")[2]
        indentation = "[ \t]?" if before.strip() == "[" else before
        if before.strip() not in ("", "["):
            return False
        self.move_to(self.at + 1)
        return bool(self.find(re.compile(rf"\n{indentation}\{{")))


def read_json_document(text: Text) -> Iterator[Record | Skip]:
    window = _Window(text)
    while window.find(_VALUE_START):
        if assignment := _ASSIGNMENT.match(window.text, window.at):  # a Twitter archive is JavaScript
            window.move_to(assignment.end())
            continue
        ended_well = yield from (_array if window.text[window.at] == "[" else _outermost)(window, _as_it_is)
        if not ended_well and not window.find(_UNINDENTED_OBJECT):
            return


def _as_it_is(value: Any) -> Any:
    return value


def _array(window: _Window, wrap: Wrap, *, of_chats: bool = False) -> Items:
    window.move_to(window.at + 1)
    while start := window.find(_VALUE_START):
        if start == "]":
            window.move_to(window.at + 1)
            return True
        if of_chats and start == "{":
            if not (yield from _members(window, wrap)):
                return False
            continue
        item, whole = window.decode(wrap)
        if isinstance(item, Skip) and not whole and not window.pass_broken_entry():
            lost = "" if item.reason == "cut_short" else "; the rest of the array cannot be read"
            yield item._replace(detail=item.detail + lost)
            return False
        yield item
    yield Skip("cut_short", window.file, window.line, "the file ends before the array does")
    return False


def _members(window: _Window, wrap: Wrap) -> Items:
    """An object, a member at a time. Each entry of its lists comes with the members before that list, which
    say such things as whose chat it is."""
    before: dict[str, Any] = {}
    window.move_to(window.at + 1)
    while (start := window.find(_VALUE_START)) != "}":
        if len(window.text) - window.at < _LOOK_BACK:
            window.grow()
        if not (key := _KEY.match(window.text, window.at)):
            reason = "broken_line" if "}" in window.text[window.at :] else "cut_short"
            yield Skip(reason, window.file, window.line, "the rest of the object cannot be read")
            return False
        window.move_to(key.end())
        name, start = key[1], window.find(_VALUE_START)

        def beside(value: Any, name: str = name) -> Any:
            return wrap(before | {name: value})

        if start == "[" and name in (*LIST_NAMES, _LIST_OF_CHATS):
            whole = yield from _array(window, lambda each: beside([each]), of_chats=name == _LIST_OF_CHATS)
        elif start == "{" and name in _CHATS:
            whole = yield from _members(window, beside)
        else:
            item, whole = window.decode(lambda value: {"value": value})
            if isinstance(item, Skip):
                yield item
            else:
                before[name] = item.fields["value"]
        if not whole:
            return False
    window.move_to(window.at + 1)
    return True


def _outermost(window: _Window, wrap: Wrap) -> Items:
    """An object that cannot be read whole, such as a large outbox, still gives the entries of its lists."""
    item, whole = window.decode(wrap)
    if not whole and window.text[window.at] == "{":
        following = _UNINDENTED_OBJECT.search(window.text, window.at)
        if _NAMED_LIST.search(window.text, window.at, following.start() if following else len(window.text)):
            return (yield from _members(window, wrap))
    yield item
    return whole
