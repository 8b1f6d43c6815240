"""A stream of bytes as text, in pieces or in lines of bounded length."""

import codecs
import io
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain
from typing import IO

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.archives import UntilDamaged
from tkr_search.indexing.files.limits import MAX_LINE_CHARS
from tkr_search.indexing.files.sources import Pipe

_PIECE_CHARS = 1 << 16
_HEAD_CHARS = 1 << 18
_LINE_ENDS = ("\r", "\n")
_CUT_CHARACTER = "\ud800"  # which no decoder gives
LINE_TOO_LONG = f"the line has over {MAX_LINE_CHARS:,} characters"


def _mark_cut_character(error: UnicodeError) -> tuple[str, int]:
    if isinstance(error, UnicodeDecodeError) and error.reason in ("unexpected end of data", "truncated data"):
        return _CUT_CHARACTER, error.end
    raise error


codecs.register_error("tkr-cut", _mark_cut_character)


class Text:
    """A file's text, to be read once by `pieces` or `lines`. If it ended too early, `cut_short` says how."""

    def __init__(self, stream: IO[bytes], file: str, encoding: str, pipe: Pipe | None = None) -> None:
        self.file, self._pipe = file, pipe
        self.lines_read = 0
        self._encoding, self._bytes, self._ends_in_a_character = encoding, UntilDamaged(stream), False
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        self._stream = io.TextIOWrapper(io.BufferedReader(self._bytes), codec, "tkr-cut", newline="")
        self._head, self._lines_in_head = "", 0
        self._unread_head, self._head_length = io.StringIO(), 0

    @property
    def may_wait(self) -> bool:
        """Whether the next line has yet to come through a pipe."""
        return self._pipe is not None and self._unread_head.tell() >= self._head_length

    @property
    def cut_short(self) -> str:
        if self._bytes.damage:
            return f"the rest cannot be unpacked ({self._bytes.damage})"
        return "the file ends inside a character, or needs another --encoding" * self._ends_in_a_character

    @property
    def has_paused(self) -> bool:
        return bool(self._pipe and self._pipe.has_paused)

    def head(self, lines: int) -> str:
        """The start of the text, without using it up.

        It has at least so many lines that are not blank, unless they are very long or a pipe pauses.
        """
        while self._lines_in_head < lines and len(self._head) < _HEAD_CHARS:
            with self._pipe.until_a_pause() if self._pipe and self._lines_in_head else nullcontext():
                if not (piece := self._next_piece()):
                    break
            self._head += piece
            self._lines_in_head += piece.endswith(_LINE_ENDS) and not piece.isspace()
        return self._head

    def pieces(self) -> Iterator[str]:
        return chain([self._head], iter(self._next_piece, ""))

    def lines(self) -> Iterator[str | None]:
        """Lines with their ends, and None in place of one that is too long."""
        next_line = partial(self._read_line, MAX_LINE_CHARS + 1)
        start = self._head if self._head.endswith("\n") else self._head + next_line()
        self._unread_head, self._head_length = io.StringIO(start, newline=""), len(start.rstrip())
        lines = chain(self._unread_head, iter(next_line, ""))
        for line in lines:
            if len(line) > MAX_LINE_CHARS:
                while not line.endswith(_LINE_ENDS):
                    line = next(lines, "\n")
                yield None
            elif not self.cut_short or line.endswith(_LINE_ENDS):
                yield line

    def _next_piece(self) -> str:
        return self._read_line(_PIECE_CHARS)

    def _read_line(self, longest: int) -> str:
        try:
            line = self._stream.readline(longest)
        except UnicodeError as error:
            raise self._wrong_encoding(error) from None
        self.lines_read += line.endswith(_LINE_ENDS)
        self._ends_in_a_character |= line.endswith(_CUT_CHARACTER)
        return line.removesuffix(_CUT_CHARACTER)

    def _wrong_encoding(self, error: UnicodeError) -> TkrError:
        ahead = error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
        return TkrError(
            f"{self.file}, line {self.lines_read + ahead + 1}: not {self._encoding} text; "
            "name its encoding with --encoding, such as cp1252 or utf-16"
        )
