"""Writing results so that an interrupted run resumes and no finished file is lost."""

import os
import stat
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path
from typing import BinaryIO

import orjson
from filelock import FileLock, Timeout

from tkr_search.indexing.errors import TkrError

FORMAT_VERSION = 1


def check_output(output: Path, inputs: Sequence[Path], overwrite: bool) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise TkrError(f"{output} is an input of this command; name another output.")
    if output.is_dir() or not output.parent.is_dir():
        raise TkrError(f"Cannot write {output}; name a file in a folder that exists.")
    if output.is_file() and output.stat().st_size and not overwrite:
        raise TkrError(f"{output} exists; name another output, or replace it with --overwrite.")


def _whole_lines(file: BinaryIO) -> int:
    """Counts the answers, and drops one that was cut short."""
    count, end = 0, file.tell()
    for line in file:
        if not line.endswith(b"}\n"):
            break
        count, end = count + 1, end + len(line)
    file.truncate(end)
    return count


class PartialOutput:
    """The unfinished output of a run, which can be resumed.

    OUTPUT.partial opens with a line that identifies the run. Only the same run resumes from it.
    """

    def __init__(self, output: Path, source: Path, settings: dict[str, object], overwrite: bool) -> None:
        self._overwrite = overwrite
        self._path = output.with_name(f"{output.name}.partial")
        content = None
        if source.is_file():
            with source.open("rb") as file:
                content = file_digest(file, "sha256").hexdigest()
        self._resumable = content is not None
        self._header = orjson.dumps({"format_version": FORMAT_VERSION, "input": content, **settings}) + b"\n"

    @contextmanager
    def open(self) -> Iterator[tuple[BinaryIO, int]]:
        """The file to append to, and the number of answers in it. It is deleted if the block succeeds."""
        lock = Path(f"{self._path}.lock")
        try:
            with FileLock(lock, blocking=False), self._path.open("a+b") as file:
                file.seek(0)
                header = file.readline()
                if not (self._resumable and header == self._header):
                    holds_nothing = not header or (
                        header.startswith(b'{"format_version"') and not file.read(1)
                    )
                    if not (holds_nothing or self._overwrite):
                        raise TkrError(f"{self._path} is from another run; delete it, or add --overwrite.")
                    file.truncate(0)
                    file.write(self._header)
                    file.flush()
                yield file, _whole_lines(file)
        except Timeout as error:
            raise TkrError(
                f"Another run is writing {self._path}; wait for it, or name another output."
            ) from error
        self._path.unlink()
        lock.unlink(missing_ok=True)

    def lines(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            file.readline()
            yield from file


@contextmanager
def whole_or_nothing(output: Path | None) -> Iterator[BinaryIO]:
    """Gives a file that replaces `output` once all is written. None is standard output."""
    if output is None or str(output) == "-":
        yield sys.stdout.buffer
    elif output.exists() and not output.is_file():  # a device or a pipe
        with output.open("wb") as file:
            yield file
    else:
        with _replacing(output.resolve()) as file:
            yield file


@contextmanager
def _replacing(output: Path) -> Iterator[BinaryIO]:
    """Gives a file that has no name until it is whole, if the system allows, so a kill leaves nothing."""
    unfinished = output.with_name(f".{output.name[:50]}.{uuid.uuid4().hex}")
    mode = stat.S_IMODE(output.stat().st_mode) if output.exists() else None
    try:
        descriptor, has_name = os.open(output.parent, os.O_WRONLY | os.O_TMPFILE, 0o666), False
    except (AttributeError, OSError):
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        descriptor, has_name = os.open(unfinished, flags, mode or 0o666), True
    try:
        with os.fdopen(descriptor, "wb") as file:
            if mode is not None:
                os.chmod(unfinished if has_name else descriptor, mode)  # noqa: PTH101
            yield file
            file.flush()
            if not has_name:  # with a `dir_fd`, Python uses the call that follows the link
                os.link(f"/proc/self/fd/{descriptor}", unfinished, src_dir_fd=descriptor)
        unfinished.replace(output)
    finally:
        unfinished.unlink(missing_ok=True)
