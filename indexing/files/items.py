"""The options for reading a file, and what reading gives: records, skips and errors."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from tkr_search.indexing.errors import TkrError


@dataclass(frozen=True)
class ReadOptions:
    """How to read input files. docs/input.md describes each option under its flag."""

    text_column: str | None = None
    encoding: str = "utf-8"
    include_private: bool = False
    day_first: bool | None = None
    id_column: str | None = None
    author_column: str | None = None
    time_column: str | None = None
    apply_deletions: bool = True
    fields: Collection[str] | None = None  # None keeps all

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except (LookupError, UnicodeError):
            advice = "usual ones are utf-8, utf-16 and cp1252"
            raise TkrError(f"--encoding {self.encoding} is unknown; {advice}") from None


DEFAULT_OPTIONS = ReadOptions()
DELETION = "deletion"  # the reason of a deletion notice, whose detail is the key of the post


class Record(NamedTuple):
    """A JSON object or a table row, and the line or row on which it starts.

    A row's cells are all text. It has a `separator`, which in a workbook is empty. If it
    `ends_arrived` input, a pipe may take any time to send the next.
    """

    fields: dict[str, Any]
    file: str
    line: int
    separator: str | None = None
    ends_arrived: bool = False


class Skip(NamedTuple):
    """Something that was left out. Without a line, it is a whole file."""

    reason: str
    file: str
    line: int | None
    detail: str = ""


class WrongKindOfFile(TkrError):
    """A file of no kind that can be read. It is an error if the user named it; in a folder or zip, a skip."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(f"{file}: {cause}")
        self.cause = cause
