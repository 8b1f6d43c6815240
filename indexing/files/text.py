"""A stream of bytes as text, in pieces or in lines of bounded length."""

import codecs
import io
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.limits import MAX_LINE_CHARS
from tkr_search.indexing.files.unpacking import DAMAGED_STREAM

_PIECE_CHARS = 1 << 12
_HEAD_CHARS = 1 << 18
_LINE_ENDS = ("\r", "\n")
LINE_TOO_LONG = f"the line has over {MAX_LINE_CHARS:,} characters"


class Text:
    """Read it once, by `pieces` or `lines`. If the bytes ended too early, `cut_short` then says how."""

    def __init__(self, stream: IO[bytes], file: str, encoding: str) -> None:
        self.file = file
        self.cut_short = ""
        self.lines_read = 0
        self._encoding = encoding
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        self._stream = io.TextIOWrapper(stream, codec, newline="")
        self._head = ""

    def head(self, lines: int) -> str:
        """The first `lines` lines or more, unless they are very long. They are not used up."""
        while self.lines_read < lines and len(self._head) < _HEAD_CHARS and (piece := self._next_piece()):
            self._head += piece
        return self._head

    def pieces(self) -> Iterator[str]:
        return chain([self._head], iter(self._next_piece, ""))

    def lines(self) -> Iterator[str | None]:
        """Lines with their ends, and None in place of one that is too long."""
        next_line = partial(self._read_line, MAX_LINE_CHARS + 1)
        lines = chain(io.StringIO(self._head + next_line(), newline=""), iter(next_line, ""))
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
            line = "" if self.cut_short else self._stream.readline(longest)
        except DAMAGED_STREAM as error:
            self.cut_short = f"the rest cannot be unpacked ({error})"
            return ""
        except UnicodeError as error:
            if getattr(error, "reason", "") not in ("unexpected end of data", "truncated data"):
                raise self._wrong_encoding(error) from None
            self.cut_short = "the file ends inside a character, or needs another --encoding"
            return ""
        self.lines_read += line.endswith(_LINE_ENDS)
        return line

    def _wrong_encoding(self, error: UnicodeError) -> TkrError:
        ahead = error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
        return TkrError(
            f"{self.file}, line {self.lines_read + ahead + 1}: not {self._encoding} text; "
            "name its encoding with --encoding, such as cp1252 or utf-16"
        )
