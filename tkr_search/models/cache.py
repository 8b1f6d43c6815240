"""Converted models on disk: a folder for each, which is replaced when the model's weights change."""

import atexit
import logging
import os
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Generic, TypeVar

from tkr_search.indexing.cache import user_cache
from tkr_search.indexing.post import digest
from tkr_search.models.identity import weights_identity

Converted = TypeVar("Converted")
_log = logging.getLogger("tkr")
_FOLDER = "int8-1"  # count up when `convert`, or a network that it is given, writes something else
_STAMP = "stamp"


def cache_folder() -> Path:
    """The folder of converted models."""
    return user_cache() / _FOLDER


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return str(checksum)


class CacheEntry(Generic[Converted]):
    """One model's place in the cache. `sources` are the hub names and folders that its weights come from.

    A stamp, written last, digests those weights and the converted files. So a folder that is out of date,
    half written or damaged is never loaded.
    """

    def __init__(
        self, name: str, sources: list[str | Path], open_folder: Callable[[Path], Converted]
    ) -> None:
        places = [os.path.realpath(each) if os.path.isdir(each) else str(each) for each in sources]  # noqa: PTH112
        self._folder, self._sources, self._open = cache_folder() / digest(name, *places), sources, open_folder

    def _stamp(self) -> bytes:
        files = sorted(path for path in self._folder.iterdir() if path.name != _STAMP)
        return digest(*map(weights_identity, self._sources), *map(_checksum, files)).encode()

    def load(self) -> Converted | None:
        """Gives the converted model, or None if it has to be converted."""
        with suppress(OSError, RuntimeError):  # the second from an older CTranslate2
            if (self._folder / _STAMP).read_bytes() == self._stamp():
                return self._open(self._folder)
        return None

    def save(self, write: Callable[[Path], None]) -> Converted:
        """Gives the model that `write` puts in a folder, and keeps it if the cache can be written."""
        from filelock import FileLock

        try:
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._folder.with_suffix(".lock")):
                if converted_meanwhile := self.load():
                    return converted_meanwhile
                shutil.rmtree(self._folder, ignore_errors=True)
                write(self._folder)
                (self._folder / _STAMP).write_bytes(self._stamp())
                return self._open(self._folder)
        except OSError as error:
            _log.warning(
                "Cannot keep the converted model in %s (%s), so each start is slow; "
                "set TKR_CACHE to a folder.",
                self._folder.parent,
                error.strerror,
            )
        folder = Path(mkdtemp(prefix="tkr-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)  # until then, a fork may load it again
        write(folder)
        return self._open(folder)
