"""Opening the file, and saying what went wrong with it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.protocol import missing_store, require_known_format
from tkr_search.indexing.text import ANALYSIS_VERSION

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"tkrs")
_ADVICE = {
    "SQLITE_FULL": "free some disk space and run the command again",
    "SQLITE_IOERR": "check that the disk has room and run the command again",
    "SQLITE_NOTADB": "name another path with --store",
    "SQLITE_CANTOPEN": "check that its folder exists and can be written",
    "SQLITE_READONLY": "check that the file and its folder can be written",
    "SQLITE_CORRUPT": "index your files into a new store",
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if kind not in _ADVICE:
            raise
        raise TkrError(f"Cannot use the store {path}: {error}; {_ADVICE[kind]}.") from error


def connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False)


def execute_when_free(db: sqlite3.Connection, statement: str) -> None:
    """Waits here, not in SQLite's busy handler, so that Ctrl-C works."""
    while True:
        try:
            db.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise
            time.sleep(0.05)


def _is_blank(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def _create(db: sqlite3.Connection) -> None:
    execute_when_free(db, "PRAGMA journal_mode = WAL")
    execute_when_free(db, "BEGIN IMMEDIATE")
    if _is_blank(db):
        # executescript would end the transaction, and with it the lock against a second creator.
        statement = ""
        for line in Path(__file__).with_name("schema.sql").read_text().splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                db.execute(statement)
                statement = ""
        db.execute("INSERT INTO totals VALUES (?, 0, 0)", [ANALYSIS_VERSION])
        db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.execute("COMMIT")


def prepare(db: sqlite3.Connection, path: Path, create: bool) -> None:
    if _is_blank(db):
        if not create:
            raise missing_store(str(path))
        _create(db)
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise TkrError(f"{path} is another program's database; name another path with --store.")
    require_known_format(str(path), db.execute("PRAGMA user_version").fetchone()[0], FORMAT_VERSION)


def split_list(joined: str) -> tuple[str, ...]:
    return tuple(joined.split("\t")) if joined else ()
