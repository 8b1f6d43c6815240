"""Finding a table's header under its title rows, and naming cells by it."""

import logging
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from typing import NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.items import Record, Skip, WrongKindOfFile
from tkr_search.indexing.files.values import plain_name

_log = logging.getLogger("tkr")


class Wanted(NamedTuple):
    """The columns that a reader looks for. A row is the header if it has one of the `needed` names;
    `also_read` are optional. `advice` ends the error when no row has."""

    needed: Sequence[str]
    also_read: Collection[str] = ()
    advice: str = ""
    takes_plain_text: bool = False

    def among(self, names: Iterable[str]) -> set[str]:
        """The needed and optional names among `names`, or none if no needed one is there."""
        present = set(map(plain_name, names))
        needed = present.intersection(map(plain_name, self.needed))
        return needed and needed | present.intersection(map(plain_name, self.also_read))

    def not_found(self, file: str, first_row: Sequence[str]) -> WrongKindOfFile:
        needed, found = ", ".join(self.needed[:6]), ", ".join(first_row)[:150]
        return WrongKindOfFile(
            file, f"no column has a name such as {needed} (it starts {found!r}){self.advice}"
        )


def best_header(rows: Sequence[Sequence[str]], wanted: Wanted) -> int | None:
    """The first of the rows with the most known names: a title may hold one by chance."""
    counts = [len(wanted.among(row)) for row in rows]
    return counts.index(max(counts)) if any(counts) else None


class Header:
    def __init__(self, cells: Sequence[str], wanted: Wanted, file: str, separator: str = "") -> None:
        self._file, self._separator = file, separator
        self.names = [cell.strip().lstrip("\ufeff") for cell in cells]
        while not self.names[-1]:
            self.names.pop()
        plain = [plain_name(name) for name in self.names]
        read = wanted.among(self.names)
        self._twins = [
            (plain.index(name), at) for at, name in enumerate(plain) if name in read & {*plain[:at]}
        ]
        # Any other repeated name gets a number, so that each column keeps its cells.
        self._keys: list[str] = []
        for name in self.names:
            numbered = (new for at in count(2) if (new := f"{name}_{at}") not in (*self.names, *self._keys))
            is_repeated = name and name in self._keys and plain_name(name) not in read
            self._keys.append(next(numbered) if is_repeated else name)
            if is_repeated:
                _log.warning(
                    "%s: two columns are named %r, so one is the field %r.", file, name, self._keys[-1]
                )

    def record(self, cells: list[str], line: int) -> Record | Skip | None:
        """The row as a record, or a skip if its width is wrong. None for an empty row, and for a repeat of
        the header where files were joined."""
        width = len(self.names)
        if not "".join(cells).strip():
            return None
        if width > 1 and cells[0].lstrip("\ufeff").strip() == self.names[0] and self._is_repeated(cells):
            return None
        if len(cells) < width or "".join(cells[width:]).strip():
            return Skip("ragged_row", self._file, line, f"{len(cells)} cells under {width} column names")
        for first, second in self._twins:
            if cells[first] and cells[second] and cells[first] != cells[second]:
                raise TkrError(
                    f"{self._file}, line {line}: two columns are named {self.names[first]!r} and differ; "
                    "rename or remove one"
                )
            cells[first] = cells[second] = cells[first] or cells[second]
        return Record(dict(zip(self._keys, cells, strict=False)), self._file, line, self._separator)

    def _is_repeated(self, cells: list[str]) -> bool:
        return [cell.strip() for cell in cells[1 : len(self.names)]] == self.names[1:]
