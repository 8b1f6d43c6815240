"""Exported graphs on disk, each in a folder named for its weights and the code that made it.

A folder appears by one rename, so neither a kill nor a second process can leave half of one.
"""

import logging
import os
import shutil
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tkr_search.indexing.post import digest
from tkr_search.models.graph import GraphModel
from tkr_search.models.identity import weights_identity
from tkr_search.models.protocol import Blueprint

_log = logging.getLogger("tkr")
_FOLDER = "graphs-1"  # with the version of its layout
_UNFINISHED, _CHECKSUM = "unfinished-", "checksum"
_MOST_BYTES = 3e9
_ABANDONED_AFTER_SECONDS = 3600


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "tkr-search")
    return Path(os.path.expanduser(os.environ.get("TKR_CACHE") or default), _FOLDER)  # noqa: PTH111


@cache
def _code() -> list[str]:
    return [weights_identity(Path(__file__).parent.parent / package) for package in ("models", "reader")]


def _entry(blueprint: Blueprint) -> Path:
    weights = map(weights_identity, filter(None, [blueprint.encoder, blueprint.trained]))
    return cache_folder() / digest(blueprint.name, *weights, *_code())


def _checksum(folder: Path) -> str:
    files = sorted(path for path in folder.iterdir() if path.name != _CHECKSUM)
    return " ".join(str(zlib.crc32(path.read_bytes())) for path in files)


def _is_whole(folder: Path) -> bool:
    """Damaged weights would load, and give wrong answers."""
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder).encode()
    except OSError:
        return False


def cached(blueprint: Blueprint) -> GraphModel | None:
    entry = _entry(blueprint)
    if not os.path.isdir(entry):  # noqa: PTH112
        return None
    try:
        model = GraphModel(entry) if _is_whole(entry) else None
    except Exception:  # as from another ONNX Runtime, whose errors have no narrower base
        model = None
    if not model:
        shutil.rmtree(entry, ignore_errors=True)
    with suppress(OSError):
        os.utime(entry)
    return model


def _make_room(folder: Path) -> None:
    """Removes what killed processes left, and past a size the graphs that were used longest ago."""
    kept = 0
    for entry in sorted(folder.iterdir(), key=lambda each: -each.stat().st_mtime):
        if entry.name.startswith(_UNFINISHED):
            is_due = time.time() - entry.stat().st_mtime > _ABANDONED_AFTER_SECONDS
        else:
            kept += sum(file.stat().st_size for file in entry.iterdir())
            is_due = kept > _MOST_BYTES
        if is_due:
            shutil.rmtree(entry, ignore_errors=True)


def _keep(entry: Path, write: Callable[[Path], None]) -> GraphModel:
    entry.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # another process may be at it too
        _make_room(entry.parent)
    with TemporaryDirectory(prefix=_UNFINISHED, dir=entry.parent, ignore_cleanup_errors=True) as scratch:
        (folder := Path(scratch, "graph")).mkdir()
        write(folder)
        (folder / _CHECKSUM).write_text(_checksum(folder))
        for path in folder.iterdir():
            path.chmod(folder.stat().st_mode & 0o666)  # onnx makes its files private
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        try:
            folder = folder.rename(entry)
        except OSError:  # another process was first
            return GraphModel(folder)
    return GraphModel(folder)


def store(blueprint: Blueprint, write: Callable[[Path], None]) -> GraphModel:
    """The graph that `write` puts in a folder. It is kept if the cache can be written."""
    try:
        return _keep(_entry(blueprint), write)
    except OSError as error:
        _log.warning(
            "Cannot keep the converted model in %s (%s), so each start is slow; set TKR_CACHE to a folder.",
            cache_folder(),
            error.strerror,
        )
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write(Path(folder))
        return GraphModel(Path(folder))
