"""The files and pipes behind the paths that a user names, as counted streams of bytes."""

import io
import os
import select
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from tkr_search.indexing.errors import TkrError

_PAUSE_SECONDS = 1.0
_STDIN = "-"
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zstd")


class CountedStream(io.RawIOBase):
    """A stream that calls `on_bytes` with the size of each read."""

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
    """A stream that can stop waiting, since a quiet pipe may send too few lines to tell its kind."""

    def __init__(self, stream: Any, on_bytes: Callable[[int], None]) -> None:
        super().__init__(stream, on_bytes)
        self.has_paused = self._ends_at_a_pause = self._is_at_a_line_end = False

    @contextmanager
    def until_a_pause(self) -> Iterator[None]:
        """Inside this block, the stream seems to end when nothing follows a line for a second."""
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


def _buffer(stream: Any, on_bytes: Callable[[int], None]) -> IO[bytes]:
    """A buffered, counted stream. `stream` must have no buffer, which would hide what has arrived."""
    with suppress(OSError):
        if os.name == "posix" and not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            return io.BufferedReader(Pipe(stream, on_bytes))
    return io.BufferedReader(CountedStream(stream, on_bytes))


def pipe_under(stream: IO[bytes]) -> Pipe | None:
    return raw if isinstance(raw := getattr(stream, "raw", None), Pipe) else None


class InputFile(NamedTuple):
    """A file on disk or in a zip. `open_beside` opens another one in the same folder."""

    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    open_beside: Callable[[str], IO[bytes]] | None = None
    named_by_user: bool = True

    @property
    def unpacked_name(self) -> PurePath:
        path = PurePath(PurePath(self.name).name.lower())
        return PurePath(path.stem) if path.suffix in _PACKED_SUFFIXES else path


class _Progress:
    """Reports a file's size exactly once, however much of it is read twice or not at all."""

    def __init__(self, path: Path | None, on_bytes: Callable[[int], None]) -> None:
        self._left = path.stat().st_size if path and path.is_file() else None
        self._on_bytes = on_bytes

    def advance(self, count: int) -> None:
        if self._left is not None:
            count = min(count, self._left)
            self._left -= count
        if count:
            self._on_bytes(count)

    def finish(self) -> None:
        self.advance(self._left or 0)


def check_exists(path: str | Path) -> None:
    if str(path) != _STDIN and not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on odd names)
        raise TkrError(f"{path}: no such file or folder")


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def files_at(path: str | Path, on_bytes: Callable[[int], None] | None = None) -> Iterator[InputFile]:
    """The file, a folder's files, or standard input for "-". `on_bytes` is told the progress."""
    for file in _paths_at(path):
        progress = _Progress(file, on_bytes or (lambda count: None))
        opener = partial(_open_counted, file, progress)
        if file is None:
            yield InputFile("standard input", opener)
        else:
            yield InputFile(str(file), opener, partial(_open_beside, file), named_by_user=file == Path(path))
        progress.finish()


def total_bytes(paths: Iterable[str | Path]) -> int | None:
    """The size on disk, or None if there is a pipe among the paths."""
    total = 0
    for path in paths:
        for file in _paths_at(path):
            if file is None or not file.is_file():
                return None
            total += file.stat().st_size
    return total


def _paths_at(path: str | Path) -> list[Path | None]:
    """The path itself, the visible files under a folder in order of name, or None for standard input."""
    check_exists(path)
    if str(path) == _STDIN:
        return [None]
    root = Path(path)
    if not root.is_dir():
        return [root]
    found: list[Path] = []
    for folder, subfolders, names in os.walk(root, onerror=_refuse_folder):
        subfolders[:] = [name for name in subfolders if not is_hidden(PurePath(name))]
        found += (Path(folder, name) for name in names if not is_hidden(PurePath(name)))
    return [file for file in sorted(found) if file.is_file()]


def _refuse_folder(error: OSError) -> None:
    raise TkrError(f"cannot read {error.filename}: {error.strerror}")


@contextmanager
def _open_counted(file: Path | None, progress: _Progress) -> Iterator[IO[bytes]]:
    with file.open("rb", buffering=0) if file else nullcontext(sys.stdin.buffer) as stream:
        yield _buffer(getattr(stream, "raw", stream), progress.advance)


def _open_beside(file: Path, name: str) -> IO[bytes]:
    return file.with_name(name).open("rb")
