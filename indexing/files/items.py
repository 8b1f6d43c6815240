"""What the layers of reading hand to each other."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from tkr_search.indexing.errors import TkrError


@dataclass(frozen=True)
class ReadOptions:
    text_column: str | None = None
    encoding: str = "utf-8"
    include_private: bool = False
    day_first: bool | None = None

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except (LookupError, UnicodeError):
            advice = "usual ones are utf-8, utf-16 and cp1252"
            raise TkrError(f"--encoding {self.encoding} is unknown; {advice}") from None


DEFAULT_OPTIONS = ReadOptions()


class Record(NamedTuple):
    """A JSON object or a table row, and the line or row on which it starts."""

    fields: dict[str, Any]
    file: str
    line: int


class Skip(NamedTuple):
    """Something that was left out. Without a line, it is a whole file."""

    reason: str
    file: str
    line: int | None
    detail: str = ""


class WrongKindOfFile(TkrError):
    """An error for a file that the user named; in a folder or a zip, a reason to pass it over."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(f"{file}: {cause}")
        self.cause = cause
