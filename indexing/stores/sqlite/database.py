"""Connections to the file, its tables, and SQLite's errors in plain words."""

import logging
import sqlite3
import stat
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.protocol import (
    FORMAT_VERSION,
    Unwritable,
    missing_store,
    require_known_format,
)
from tkr_search.indexing.text import ANALYSIS_VERSION

_OLDEST_SQLITE = (3, 35, 0)
BUSY_SECONDS = 5.0
_ROWS_AT_ONCE = 1000
_APPLICATION_ID = int.from_bytes(b"tkrs")
_REBUILT_TABLES = "search_terms search labels posts texts hashtags counts pool totals".split()
_CANNOT_WRITE = {
    "SQLITE_FULL": "free some disk space and run the command again",
    "SQLITE_IOERR": "check that the disk has room and run the command again",
    "SQLITE_CANTOPEN": "check that its folder exists and can be written",
    "SQLITE_READONLY": "check that the file and its folder can be written",
}
_ADVICE = _CANNOT_WRITE | {
    "SQLITE_NOTADB": "name another path with --store",
    "SQLITE_BUSY": "close the program that has locked it",
    "SQLITE_LOCKED": "close the program that has locked it",
}
_DAMAGED = "it is damaged, so index your files into a new store"
_log = logging.getLogger("tkr")


class StaleReader(TkrError):
    """Another program wrote during a read without locks.

    The store is sound, and a new reader would read it.
    """


def _kind(error: BaseException) -> str:
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns SQLite's errors into TkrErrors that say what to do."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except sqlite3.DatabaseError as error:
        failure = Unwritable if _kind(error) in _CANNOT_WRITE else TkrError
        raise failure(
            f"Cannot use the store {path}: {error}; {_ADVICE.get(_kind(error), _DAMAGED)}."
        ) from error


def connect(path: Path, options: str = "") -> sqlite3.Connection:
    return sqlite3.connect(
        f"{path.as_uri()}?{options}", BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )


def stored_format(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


class Reader:
    """A connection for reading, closed when its owner lets go.

    Left to the garbage collector, those of short-lived threads would pile up with their caches.

    A reader of a write-ahead log must make files beside the store. Where it cannot, and there is no log to
    read, the file is read as it lies, without locks. Such a reader is stale once another process writes.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._unlocked_revision = path, None
        self.db = connect(path)
        try:
            stored_format(self.db)
        except sqlite3.OperationalError as error:
            self.db.close()
            self._unlocked_revision, log = file_revision(path), Path(f"{path}-wal")
            if (
                _kind(error) not in _CANNOT_WRITE
                or not path.is_file()
                or (log.exists() and log.stat().st_size)
            ):
                raise
            self.db = connect(path, "immutable=1")
        weakref.finalize(self, self.db.close).atexit = False  # type: ignore[misc, unused-ignore]
        self.db.execute("PRAGMA cache_size = -20000")
        self.db.create_function("from_hex", 1, bytes.fromhex, deterministic=True)

    def close(self) -> None:
        self.db.close()

    @property
    def is_stale(self) -> bool:
        return self._unlocked_revision is not None and self._unlocked_revision != file_revision(self._path)

    def rows(self, query: str, parameters: Any = ()) -> Iterator[Any]:
        """The query's rows.

        Raises StaleReader in place of rows or an error that another process may have spoiled.
        """
        try:
            cursor = self.db.execute(query, parameters)
            while (rows := cursor.fetchmany(_ROWS_AT_ONCE)) and not self.is_stale:
                yield from rows
        except sqlite3.DatabaseError:
            if not self.is_stale:
                raise
        if self.is_stale:
            raise StaleReader(f"Another program wrote to {self._path} while it was being read; try again.")


def mend_modes(path: Path) -> None:
    """Makes the -shm and -wal files writable if the store is.

    SQLite gives them the store's mode, so those of a once read-only store would keep it so.
    """
    for side in (Path(f"{path}-shm"), Path(f"{path}-wal")):
        with suppress(OSError):
            if (mode := path.stat().st_mode) & ~side.stat().st_mode & stat.S_IWUSR:
                side.chmod(stat.S_IMODE(mode))


def execute_when_free(db: sqlite3.Connection, statement: str) -> None:
    """Runs the statement once other writers are done. SQLite's own waiting would block Ctrl-C."""
    from tenacity import RetryCallState, Retrying, retry_if_exception, wait_fixed

    def explain_wait(state: RetryCallState) -> None:
        if state.attempt_number == 10:  # after a second
            _log.warning("Waiting for another writer to the store to finish.")

    db.execute("PRAGMA busy_timeout = 100")
    is_busy = retry_if_exception(lambda error: _kind(error) == "SQLITE_BUSY")
    Retrying(retry=is_busy, wait=wait_fixed(0.01), before_sleep=explain_wait)(db.execute, statement)
    db.execute(f"PRAGMA busy_timeout = {round(1000 * BUSY_SECONDS)}")


def _is_blank(db: sqlite3.Connection) -> bool:
    is_claimed = db.execute("PRAGMA application_id").fetchone()[0]
    return not is_claimed and db.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def create_tables(db: sqlite3.Connection) -> None:
    """Makes empty tables in this release's format, in place of any others. Call it within a transaction."""
    for table in _REBUILT_TABLES:
        db.execute(f"DROP TABLE IF EXISTS {table}")
    statement = ""  # executescript would end the transaction
    for line in Path(__file__).with_name("schema.sql").read_text().splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
    db.execute("INSERT INTO totals VALUES (?, 0, 0, 0)", [ANALYSIS_VERSION])
    db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def prepare(db: sqlite3.Connection, path: Path, create: bool) -> None:
    """Checks that the file is a store that this release reads. With `create`, a blank one gets its tables."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise TkrError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and a store needs 3.35 or later; "
            "use a Python from python.org or conda-forge."
        )
    if _is_blank(db):
        if not create:
            raise missing_store(str(path))
        db.execute("PRAGMA page_size = 8192")
        execute_when_free(db, "PRAGMA journal_mode = WAL")
        execute_when_free(db, "BEGIN IMMEDIATE")
        if _is_blank(db):
            create_tables(db)
        db.execute("COMMIT")
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise TkrError(f"{path} is another program's database; name another path with --store.")
    require_known_format(str(path), stored_format(db))


def file_revision(path: Path) -> str:
    """The times and sizes of the file and its log. A commit changes them, and readers leave an empty log."""
    states = []
    for file in (path, Path(f"{path.resolve()}-wal")):
        with suppress(FileNotFoundError):
            states += [f"{state.st_mtime_ns}-{state.st_size}"] if (state := file.stat()).st_size else []
    return "-".join(states)
