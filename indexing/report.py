"""The account of a run of indexing."""

from dataclasses import dataclass, field

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import Skip

_PLACES_PER_REASON = 5


@dataclass
class IndexReport:
    """`read` is the sum of `indexed`, `duplicates`, `replaced` and `skipped`. `skipped_at` names the first
    few places of each reason.

    `undated` counts the posts kept without a time, and `deleted` those that deletion notices removed.
    `columns` names, for each part of a post, the columns that served for it.
    """

    read: int = 0
    indexed: int = 0
    duplicates: int = 0
    replaced: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    skipped_at: list[dict[str, str | int | None]] = field(default_factory=list)
    undated: int = 0
    deleted: int = 0
    columns: dict[str, list[str]] = field(default_factory=dict)

    @property
    def kept(self) -> int:
        return self.indexed + self.duplicates + self.replaced

    def skip(self, reason: str) -> None:
        self.read += 1
        self.skipped[reason] = self.skipped.get(reason, 0) + 1

    def skip_at(self, skip: Skip) -> None:
        self.skip(skip.reason)
        if self.skipped[skip.reason] <= _PLACES_PER_REASON:
            self.skipped_at.append(skip._asdict())

    def note_column(self, part: str, name: str) -> None:
        if name not in self.columns.setdefault(part, []):
            self.columns[part].append(name)


class BadInput(TkrError):
    """Some input could not be read. `report` accounts for the rest, which is stored."""

    def __init__(self, cause: TkrError, report: IndexReport) -> None:
        super().__init__(f"{cause} (What could be read is indexed.)" if report.indexed else str(cause))
        self.report = report


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended the reading. `report` accounts for what was read, which is stored."""

    def __init__(self, report: IndexReport) -> None:
        self.report = report
