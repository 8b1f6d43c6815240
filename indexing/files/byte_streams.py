"""Streams of bytes: counted, and perhaps a pipe whose writer pauses, as a collector of live posts does."""

import io
import os
import select
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

_PAUSE_SECONDS = 1.0


class CountedStream(io.RawIOBase):
    """Tells `on_bytes` the size of each read."""

    def __init__(self, stream: Any, on_bytes: Callable[[int], None]) -> None:
        self._stream = stream
        self._read = getattr(stream, "read1", stream.read)
        self._on_bytes = on_bytes

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        self._on_bytes(len(data))
        return len(data)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._stream.seekable()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._stream.seek(offset, whence)


class Pipe(CountedStream):
    """Telling a file's kind takes its first lines, and a quiet pipe may not have sent enough of them."""

    def __init__(self, stream: Any, on_bytes: Callable[[int], None]) -> None:
        super().__init__(stream, on_bytes)
        self.has_paused = self._ends_at_a_pause = self._is_at_a_line_end = False

    @contextmanager
    def ending_at_a_pause(self) -> Iterator[None]:
        self._ends_at_a_pause = True
        try:
            yield
        finally:
            self._ends_at_a_pause = False

    def readinto(self, buffer: Any) -> int:
        if self._ends_at_a_pause and self._is_at_a_line_end:
            self.has_paused = self.has_paused or not select.select([self._stream], [], [], _PAUSE_SECONDS)[0]
            if self.has_paused:
                return 0
        count = super().readinto(buffer)
        self._is_at_a_line_end = buffer[count - 1 : count] == b"\n"
        return count


def counted(stream: Any, on_bytes: Callable[[int], None]) -> IO[bytes]:
    """`stream` must have no buffer of its own, which would hide what has arrived."""
    with suppress(OSError):
        if os.name == "posix" and not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            return io.BufferedReader(Pipe(stream, on_bytes))
    return io.BufferedReader(CountedStream(stream, on_bytes))


def pipe_under(stream: IO[bytes]) -> Pipe | None:
    return raw if isinstance(raw := getattr(stream, "raw", None), Pipe) else None
