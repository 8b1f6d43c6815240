"""JSON as records: one object a line, arrays of any size, and lists inside an object.

The standard library parses each entry, and this module finds where the next one starts. A streaming parser
such as ijson cannot go on after a broken entry, and stops at the NaN and raw tabs that scrapers write.
"""

import json
import pickle
import re
from collections.abc import Callable, Generator, Iterator
from itertools import groupby
from tempfile import SpooledTemporaryFile
from typing import Any

from tkr_search.indexing.files.items import Record, Skip
from tkr_search.indexing.files.limits import MAX_LINE_CHARS, MAX_NESTING
from tkr_search.indexing.files.text import LINE_TOO_LONG, Text

# Given a text and a place in it, returns the value that starts there and the place of its end.
parse_at = json.JSONDecoder(strict=False).raw_decode
LIST_NAMES = tuple("orderedItems data posts tweets statuses feed items results records messages".split())
_CHATS, _LIST_OF_CHATS = ("chats", "left_chats"), "list"  # Telegram's export of an account
_PEOPLE = ("contacts", "members", "participants", "users")
_TOO_DEEP = f"nested over {MAX_NESTING} levels deep"
_TOO_LONG = f"over {MAX_LINE_CHARS:,} characters"
_UNREADABLE = object()  # a broken member's value, which passes for no text and no public audience
_MAY_BE_LOST = "participants"  # assumed where keys are lost, so that `messages` beside it count as a chat

_ASSIGNMENT = re.compile(r"(?:window|Grailbird)\.[\w.]+\s*=")  # a Twitter archive is JavaScript
_LINE_VALUE_START = re.compile(r"[^\s,\ufeff\x1a\x1e]")
_VALUE_START = re.compile(r"[^\s,;\ufeff\x1a]")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_NOT_SPACE = re.compile(r"\S")
_UNINDENTED_OBJECT = re.compile(r"\{(?<=\n\{)")
_NAMED_LIST = re.compile(rf'"(?:{"|".join(LIST_NAMES)})"\s*:\s*\[')
_KEY = re.compile(r'"((?:[^"\\\n]|\\.)*)"\s*:')
_MEMBER_END = re.compile(rf"\s*(?:[,}}]|{_KEY.pattern}|$)")
_PUNCTUATION = re.compile(r'\\.|["\[\]{}]|\n\{?|,(?=\s*"\w+"\s*:)')
_LEAST_GROWTH = 1 << 14
_LOOK_BACK = 200
_LONGEST_TOKEN = 12
_BATCH_CHARS = 1 << 20

_Wrap = Callable[[Any], Any]  # puts a value back into the objects that stood around it
_Batch = tuple[_Wrap, list[Record | Skip]]


def entry(value: Any, spelling: str, file: str, line: int) -> Record | Skip:
    """A parsed value as a record, or as a skip if it is no object or too deep. `spelling` is its JSON."""
    if not isinstance(value, dict):
        return Skip("not_an_object", file, line, "not a JSON object")
    could_be_too_deep = len(spelling) > 2 * MAX_NESTING and sum(map(spelling.count, "{[")) > MAX_NESTING
    if could_be_too_deep and _is_too_deep(value):
        return Skip("too_deep", file, line, _TOO_DEEP)
    return Record(value, file, line)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        inside = (item.values() if isinstance(item, dict) else item for item in level)
        level = [child for children in inside for child in children if isinstance(child, dict | list)]
        if not level:
            return False
    return True


def _describe(error: ValueError) -> str:
    cause = getattr(error, "msg", str(error)).removesuffix(" at").removesuffix(" starting").lower()
    return f"not valid JSON ({cause})"


def read_json_lines(text: Text) -> Iterator[Record | Skip]:
    for number, line in enumerate(text.lines(), 1):
        if line is None:
            yield Skip("too_long", text.file, number, LINE_TOO_LONG)
        else:
            yield from _line_entries(line, text.file, number)


def _line_entries(line: str, file: str, number: int) -> Iterator[Record | Skip]:
    """The objects on one line. Joining files can leave several there, and byte order marks."""
    end = 0
    while found := _LINE_VALUE_START.search(line, end):
        start = found.start()
        try:
            value, end = parse_at(line, start)
        except RecursionError:
            yield Skip("too_deep", file, number, _TOO_DEEP)
            return
        except ValueError as error:
            reason = "broken_line" if line[-1] in "\r\n" or line[start] != "{" else "cut_short"
            yield Skip(reason, file, number, _describe(error))
            return
        spelling = line[start:end]
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            yield from (entry(item, spelling, file, number) for item in value)
        elif isinstance(value, dict) or spelling == line.strip():
            yield entry(value, spelling, file, number)
        else:
            yield Skip("broken_line", file, number, "not a JSON object")
            return


def read_json_document(text: Text) -> Iterator[Record | Skip]:
    """The objects, and the entries of the arrays, in a text whose values may run over many lines."""
    window = _Window(text)
    while start := window.find(_VALUE_START):
        if assignment := _ASSIGNMENT.match(window.text, window.at):
            window.move_to(assignment.end())
            continue
        window.is_lost = False
        yield from (_array if start == "[" else _outermost_object)(window)
        if window.is_lost and not window.find(_UNINDENTED_OBJECT):
            return


class _Window:
    """The part of a text that is being parsed. `is_lost` after a fault, until it is known what comes next."""

    def __init__(self, text: Text) -> None:
        self.file, self._pieces = text.file, text.pieces()
        self.text, self.at, self.line, self.chars_passed = "", 0, 1, 0
        self.is_lost = False

    def grow(self) -> bool:
        """Reads on, if there is more. What lies ahead doubles, so a long entry is parsed only a few times."""
        ahead = len(self.text) - self.at
        parts, missing = [], min(max(ahead, _LEAST_GROWTH), MAX_LINE_CHARS - ahead)
        for piece in self._pieces:
            parts.append(piece)
            missing -= len(piece)
            if missing < 0:
                break
        dropped = max(self.at - _LOOK_BACK, 0)
        self.text = self.text[dropped:] + _LONE_RETURN.sub("\n", "".join(parts))
        self.at -= dropped
        return any(parts)

    def move_to(self, position: int) -> None:
        self.line += self.text.count("\n", self.at, position)
        self.chars_passed += position - self.at
        self.at = position

    def find(self, pattern: re.Pattern[str]) -> str:
        """Moves to the next match and returns it, or to the end and returns nothing."""
        while not (match := pattern.search(self.text, self.at)):
            self.move_to(max(self.at, len(self.text) - _LOOK_BACK))
            if not self.grow():
                return ""
        self.move_to(match.start())
        return match[0]

    def fault(self, reason: str, detail: str) -> Skip:
        self.is_lost = True
        return Skip(reason, self.file, self.line, detail)

    def parse(self, key: str | None = None) -> Record | Skip:
        """The next value as an entry, or as an object with that one `key`. It stays at a broken value."""
        while True:
            try:
                value, end = parse_at(self.text, self.at)
            except RecursionError:
                return self.fault("too_deep", _TOO_DEEP)
            except ValueError as error:
                is_near_end = getattr(error, "pos", 0) >= len(self.text) - _LONGEST_TOKEN
                if not is_near_end and not str(error).startswith("Unterminated string"):
                    return self.fault("broken_line", _describe(error))
                if len(self.text) - self.at > MAX_LINE_CHARS:
                    return self.fault("too_long", _TOO_LONG)
                if not self.grow():
                    return self.fault("cut_short", "the file ends inside this entry")
                continue
            if len(self.text) - end < _LONGEST_TOKEN and isinstance(value, int | float):
                length = end - self.at
                if self.grow():  # the number may go on
                    continue
                end = self.at + length
            if key is not None and not _MEMBER_END.match(self.text, end):
                return self.fault("broken_line", f"not valid JSON (after the value of {key!r})")
            item = entry(
                value if key is None else {key: value}, self.text[self.at : end], self.file, self.line
            )
            self.move_to(end)
            return item

    def pass_broken_entry(self) -> None:
        """Moves to the next line that opens an object at the same indentation, or that closes the array."""
        before = self.text[max(self.at - _LOOK_BACK, 0) : self.at].rpartition("\n")[2]
        if before.strip() not in ("", "["):
            return
        same, less = ("[ \t]?", 0) if before.strip() else (before, max(len(before) - 1, 0))
        self.move_to(min(self.at + 1, len(self.text)))
        found = self.find(re.compile(rf"\n(?:{same}\{{|[ \t]{{0,{less}}}[\]{{])"))
        self.is_lost = not re.fullmatch(rf"\n(?:{same}\{{|\s*\])", found)

    def pass_broken_member(self) -> None:
        """Moves to the next member, or the end of the object, by counting brackets outside strings."""
        depth, is_in_string = 0, False
        while (mark := self.find(_PUNCTUATION)) not in ("", "\n{"):
            if mark in ",\n":  # these end even a string that lacks its quote
                is_in_string = False
            if depth == 0 and not is_in_string and mark in ",\n}]":
                self.is_lost = mark == "]"
                return
            if mark == '"':
                is_in_string = not is_in_string
            elif not is_in_string:
                depth += (mark in "[{") - (mark in "]}")
            self.move_to(self.at + len(mark))

    def with_loss(self, skip: Skip, container: str) -> Skip:
        """The skip, which also says so if what follows it is lost."""
        if not self.is_lost or skip.reason == "cut_short":
            return skip
        return skip._replace(detail=f"{skip.detail}; the rest of the {container} cannot be read")


def _array(window: _Window, read_object: Callable[[], Iterator[Any]] | None = None) -> Iterator[Any]:
    """The entries of an array as records and skips. If `read_object` is given, it reads the objects."""
    window.move_to(window.at + 1)
    while not window.is_lost:
        start = window.find(_VALUE_START)
        if start == "]":
            window.move_to(window.at + 1)
            return
        if not start:
            yield window.fault("cut_short", "the file ends before the array does")
        elif start == "{" and read_object:
            yield from read_object()
        elif isinstance(item := window.parse(), Skip) and window.is_lost:
            window.pass_broken_entry()
            yield window.with_loss(item, "array")
        else:
            yield item


def _outermost_object(window: _Window) -> Iterator[Record | Skip]:
    """An object as one record. If it is too long, cut short or broken, the entries of its lists."""
    item = window.parse()
    if isinstance(item, Skip) and window.is_lost:
        following = _UNINDENTED_OBJECT.search(window.text, window.at + 1)
        has_list = _NAMED_LIST.search(
            window.text, window.at, following.start() if following else len(window.text)
        )
        if window.text[window.at] == "{" and (has_list or (item.reason == "too_long" and not following)):
            window.is_lost = False
            yield from _Wrapper(window).records(item)
            return
        window.move_to(window.at + 1)
    yield item


class _Wrapper:
    """Reads an object around lists of posts a member at a time, and gives it back as several short ones."""

    def __init__(self, window: _Window) -> None:
        self._window = window
        self._member_chars = 0

    def records(self, fault: Skip) -> Iterator[Record | Skip]:
        """Copies of the object, each with some entries of one list. Failing those, the `fault`.

        The entries wait in a temporary file, since a member after them may say that they are private.
        """
        wraps: list[_Wrap] = []
        file, line = self._window.file, self._window.line
        with SpooledTemporaryFile(_BATCH_CHARS) as waiting:
            for part in self._members(lambda value: value, ()):
                wrap, items = (list, [part]) if isinstance(part, Skip) else part
                wraps.append(wrap)
                pickle.dump(items, waiting)
            waiting.seek(0)
            for wrap in wraps:
                for kind, run in groupby(pickle.load(waiting), type):
                    if kind is Skip:
                        yield from run
                    else:
                        yield Record(wrap([record.fields for record in run]), file, line)
        if not wraps:
            yield fault

    def _members(self, wrap: _Wrap, path: tuple[str, ...]) -> Iterator[_Batch | Skip]:
        """Reads one object. `path` has the keys that lead to it."""
        window, members, keys, is_damaged = self._window, dict[str, Any](), set[str](), False
        window.move_to(window.at + 1)
        while not window.is_lost:
            if (start := window.find(_VALUE_START)) == "}":
                window.move_to(window.at + 1)
                return
            if len(window.text) - window.at < _LOOK_BACK:
                window.grow()
            found = _KEY.match(window.text, window.at)
            if self._member_chars > MAX_LINE_CHARS:
                yield window.with_loss(window.fault("too_long", _TOO_LONG), "object")
            elif not found and window.text.find("}", window.at) < 0 and not window.grow():
                yield window.fault("cut_short", "the file ends before the object does")
            elif start == "{" or (found and is_damaged and found[1] in keys):  # this is another object
                yield window.with_loss(window.fault("broken_line", "an object is not closed"), "object")
            else:
                if found:
                    keys.add(found[1])
                    self._member_chars += len(found[0])
                    window.move_to(found.end())
                    skip = yield from self._member(found[1], members, wrap, path)
                else:
                    members.setdefault(_MAY_BE_LOST, _UNREADABLE)
                    skip = window.fault("broken_line", "not valid JSON (expecting a key)")
                if skip and window.is_lost:
                    is_damaged = True
                    window.pass_broken_member()
                if skip:
                    yield window.with_loss(skip, "object")
        members.setdefault(_MAY_BE_LOST, _UNREADABLE)

    def _member(
        self, key: str, members: dict[str, Any], wrap: _Wrap, path: tuple[str, ...]
    ) -> Generator[_Batch | Skip, None, Skip | None]:
        """Reads one value: yields its entries if it holds posts, and otherwise puts it into `members`.

        Returns the skip if it cannot be read.
        """

        def wrap_member(value: Any) -> Any:
            return wrap(members | {key: value})

        window, path_here = self._window, (*path, key)
        start = window.find(_NOT_SPACE)
        if start == "[" and key in LIST_NAMES:
            yield from self._batches(wrap_member)
        elif start == "[" and key == _LIST_OF_CHATS and path and path[-1] in _CHATS:
            yield from _array(window, lambda: self._members(lambda chat: wrap_member([chat]), path_here))
        elif start == "{" and key in (*LIST_NAMES, *_CHATS) and len(path) < MAX_NESTING:
            yield from self._members(wrap_member, path_here)
        else:
            before = window.chars_passed
            item = window.parse(key)
            is_too_long = isinstance(item, Skip) and item.reason == "too_long" and key not in _PEOPLE
            if is_too_long and start in "[{" and len(path) < MAX_NESTING:  # under any name, it may hold posts
                window.is_lost = False
                yield from (
                    self._batches(wrap_member) if start == "[" else self._members(wrap_member, path_here)
                )
                return None
            self._member_chars += window.chars_passed - before
            members[key] = item.fields[key] if isinstance(item, Record) else _UNREADABLE
            return item if isinstance(item, Skip) else None
        return None

    def _batches(self, wrap: _Wrap) -> Iterator[_Batch]:
        window = self._window
        for _, items in groupby(_array(window), lambda _: window.chars_passed // _BATCH_CHARS):
            yield wrap, list(items)
