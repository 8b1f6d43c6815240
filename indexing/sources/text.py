"""A stream of bytes as text, in chunks or in lines of bounded length."""

import codecs
import io
from collections import deque
from collections.abc import Iterator
from typing import Any

from indexing.errors import TkrError
from indexing.sources.limits import MAX_LINE_CHARS
from indexing.sources.unpacking import DAMAGED_STREAM

_CHUNK_BYTES = 1 << 16
_HEAD_CHARS = 1 << 18
LINE_TOO_LONG = f"the line has over {MAX_LINE_CHARS:,} characters"


def codec_for(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, UnicodeError):
        raise TkrError(f"--encoding {encoding} is unknown; usual ones are utf-8, utf-16 and cp1252") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


class Text:
    """Can be read once. `cut_short` then says why, if the bytes ended where they should not."""

    def __init__(self, stream: Any, file: str, encoding: str) -> None:
        self.file = file
        self.cut_short = ""
        self.line_ends = 0
        self._unread = self._decode(stream, encoding)
        self._ahead: deque[str] = deque()

    def head(self, lines: int) -> str:
        """At least the first `lines` lines, unless they are very long, without using them up."""
        size = sum(map(len, self._ahead))
        while self.line_ends < lines and size < _HEAD_CHARS and (chunk := next(self._unread, "")):
            self._ahead.append(chunk)
            size += len(chunk)
        return "".join(self._ahead)

    def chunks(self) -> Iterator[str]:
        while self._ahead:
            yield self._ahead.popleft()
        yield from self._unread

    def lines(self) -> Iterator[str | None]:
        """Lines with their ends, and None in place of one that is too long."""
        parts: list[str] = []
        size = 0
        for chunk in _with_whole_line_ends(self.chunks()):
            for line in io.StringIO(chunk, newline=""):
                if not size and line[-1] in "\r\n":
                    yield line
                    continue
                size += len(line)
                if size <= MAX_LINE_CHARS:
                    parts.append(line)
                if line[-1] in "\r\n":
                    yield "".join(parts) if size <= MAX_LINE_CHARS else None
                    parts, size = [], 0
        if size and not self.cut_short:
            yield "".join(parts) if size <= MAX_LINE_CHARS else None

    def _decode(self, stream: Any, encoding: str) -> Iterator[str]:
        try:
            for chunk in codecs.iterdecode(
                iter(lambda: stream.read1(_CHUNK_BYTES), b""), codec_for(encoding)
            ):
                self.line_ends += chunk.count("\n") or chunk.count("\r")
                yield chunk
        except DAMAGED_STREAM as error:
            self.cut_short = f"the rest cannot be unpacked ({error})"
        except UnicodeError as error:
            line = self.line_ends + 1
            if isinstance(error, UnicodeDecodeError):
                if error.reason in ("unexpected end of data", "truncated data"):
                    self.cut_short = "the file ends inside a character, or needs another --encoding"
                    return
                line += error.object.count(b"\n", 0, error.start)
            raise TkrError(
                f"{self.file}, line {line}: not {encoding} text; "
                "name its encoding with --encoding, such as cp1252 or utf-16"
            ) from None


def _with_whole_line_ends(chunks: Iterator[str]) -> Iterator[str]:
    """Never parts a CR from the LF after it."""
    held = ""
    for chunk in chunks:
        chunk = held + chunk
        held = "\r" if chunk.endswith("\r") else ""
        yield chunk.removesuffix("\r")
    yield held
