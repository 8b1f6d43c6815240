"""Compressed streams and zip files, within the limit on unpacked size."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.limits import check_unpacked_size
from tkr_search.indexing.files.sources import CountedStream, InputFile, is_hidden

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DAMAGED_STREAM = (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zipfile.BadZipFile, zstd.ZstdError)
_LARGEST_WINDOW = {zstd.DecompressionParameter.window_log_max: 31}  # Reddit's dumps need it
_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": partial(zstd.open, options=_LARGEST_WINDOW),
}
_ENCRYPTED = 0x1


def first_bytes(stream: Any) -> bytes:
    return stream.peek(16)[:16]


def unpacked(stream: IO[bytes], file: str) -> IO[bytes]:
    """The stream unpacked if it is gzip, bzip2, xz or zstd, and otherwise as it is."""
    start = first_bytes(stream)
    unpack = next((unpack for magic, unpack in _UNPACKERS.items() if re.match(magic, start)), None)
    if unpack is None:
        return stream
    packed_size = unpacked_size = 0

    def count_packed(count: int) -> None:
        nonlocal packed_size
        packed_size += count

    def count_unpacked(count: int) -> None:
        nonlocal unpacked_size
        unpacked_size += count
        check_unpacked_size(file, packed_size, unpacked_size)

    packed = io.BufferedReader(CountedStream(stream, count_packed))
    return io.BufferedReader(_OneWayStream(unpack(packed), count_unpacked))


class _OneWayStream(CountedStream):
    def seekable(self) -> bool:
        return False  # a seek would unpack everything again


class UntilDamaged(_OneWayStream):
    """A stream that ends at a fault in its compression, kept in `damage`, so all before it can be read."""

    def __init__(self, stream: IO[bytes]) -> None:
        super().__init__(stream, lambda count: None)
        self.damage: Exception | None = None

    def readinto(self, buffer: Any) -> int:
        try:
            return 0 if self.damage else super().readinto(buffer)
        except DAMAGED_STREAM as error:
            self.damage = error
            return 0


@contextmanager
def random_access(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """The stream, or a temporary copy if it cannot seek. Zip and Parquet have their index at the end."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def open_zip(stream: IO[bytes], file: str) -> zipfile.ZipFile:
    size = stream.seek(0, io.SEEK_END)
    archive = zipfile.ZipFile(stream)
    check_unpacked_size(file, size, sum(member.file_size for member in archive.infolist()))
    return archive


def members(archive: zipfile.ZipFile, file: str) -> Iterator[InputFile]:
    """The files in a zip in order of name, without the hidden ones."""
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        path = PurePosixPath(member.filename)
        if not member.is_dir() and not is_hidden(path):
            yield InputFile(
                f"{file}/{path}",
                partial(_open_member, archive, member, file),
                partial(_open_beside, archive, path, file),
                named_by_user=False,
            )


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, file: str) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise TkrError(f"{file} needs a password; unpack it yourself")
    try:
        return archive.open(member)
    except NotImplementedError as error:
        raise TkrError(f"{file}: {error}; unpack it yourself") from None


def _open_beside(archive: zipfile.ZipFile, path: PurePosixPath, file: str, name: str) -> IO[bytes]:
    try:
        return _open_member(archive, archive.getinfo(str(path.with_name(name))), file)
    except KeyError:
        raise FileNotFoundError(name) from None
