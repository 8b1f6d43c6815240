"""The report of a run of indexing, and the errors that carry it."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import Skip
from tkr_search.indexing.post import Post, field_key, reconciled
from tkr_search.indexing.stores.labels import author_key, sort_key
from tkr_search.indexing.stores.protocol import Repeat
from tkr_search.indexing.stores.rows import Row

_PLACES_PER_REASON = 5
_MOST_NAMED = 6
_log = logging.getLogger("tkr")


def _differences(stored: Post, new: Post) -> Iterator[str]:
    """The names of the parts and fields in which the two posts have different values."""
    if stored.author and new.author and author_key(stored.author) != author_key(new.author):
        yield "author"
    if stored.created_at and new.created_at and stored.created_at != new.created_at:
        yield "created_at"
    if stored.fields != new.fields:
        before = {field_key(name): value for name, value in stored.fields.items()}
        for name, value in new.fields.items():
            if (old := before.get(field_key(name), value)) != value and sort_key(old) != sort_key(value):
                yield field_key(name)


@dataclass
class IndexReport:
    """What became of every record that was read.

    `read` is the sum of `indexed`, `duplicates`, `replaced` and `skipped`. `skipped_at` names the first few
    places of each reason.

    `undated` counts the posts kept without a time, and `deleted` those that deletion notices removed.
    `conflicting` counts the duplicates that disagree with the stored post, and `conflicts` counts them by the
    part or field in which they do. `columns` names, for each part of a post, the columns that served for it.
    """

    read: int = 0
    indexed: int = 0
    duplicates: int = 0
    replaced: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    skipped_at: list[dict[str, str | int | None]] = field(default_factory=list)
    undated: int = 0
    deleted: int = 0
    conflicting: int = 0
    conflicts: dict[str, int] = field(default_factory=dict)
    columns: dict[str, list[str]] = field(default_factory=dict)

    @property
    def kept(self) -> int:
        return self.indexed + self.duplicates + self.replaced

    def note_kept(self, rows: Sequence[Row], repeats: Sequence[Repeat]) -> None:
        """Counts posts that went to the store. `repeats` are those that it had already."""
        self.read += len(rows)
        self.indexed += len(rows) - len(repeats)
        self.undated += sum(not row.is_dated for row in rows)
        for stored, new in repeats:
            if new.text != stored.text and reconciled(stored, new).text != stored.text:
                self.replaced += 1
                continue
            self.duplicates += 1
            names = list(_differences(stored, new))
            self.conflicting += bool(names)
            for name in names:
                self.conflicts[name] = self.conflicts.get(name, 0) + 1

    def warn_of_differences(self) -> None:
        if commonest := sorted(self.conflicts.items(), key=lambda entry: -entry[1])[:_MOST_NAMED]:
            _log.warning(
                "%s of the duplicates differ from the post that they repeat, in %s. Each post is stored "
                "once, with its last row's fields. If they are different posts, pass --id-column.",
                f"{self.conflicting:,}",
                ", ".join(f"{name} ({rows:,})" for name, rows in commonest),
            )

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
