"""Tables too large for memory, in a file that goes when its connection closes."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from tkr_search.indexing.errors import TkrError


def temporary_database() -> sqlite3.Connection:
    return sqlite3.connect("")


@contextmanager
def needing_temporary_space() -> Iterator[None]:
    """Turns a full or unwritable temporary folder into a TkrError that says what to do."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
            raise
        raise TkrError(
            f"Cannot write a temporary file: {error}; set TMPDIR to a folder with more room."
        ) from error
