"""The columns that a user names for the id, the author and the time."""

from collections.abc import Sequence
from typing import Any

from tkr_search.indexing.files.items import ReadOptions
from tkr_search.indexing.files.values import plain_name
from tkr_search.indexing.formats.columns import Columns
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.nesting import at_path


def _find(record: dict[str, Any], name: str) -> tuple[str, Any] | None:
    """Its key and value. A name with dots reaches into nested objects."""
    if name in record:
        return name, record[name]
    if inner := at_path(record, name):
        return name, inner[name.rpartition(".")[2]]
    return next(((key, value) for key, value in record.items() if plain_name(key) == plain_name(name)), None)


class ChosenColumns:
    def __init__(self, options: ReadOptions) -> None:
        named = {"id": options.id_column, "author": options.author_column, "time": options.time_column}
        self._names = {part: name for part, name in named.items() if name}
        self.never_seen = dict(self._names)

    def _found_in(self, record: dict[str, Any]) -> dict[str, tuple[str, Any]]:
        found = {part: entry for part, name in self._names.items() if (entry := _find(record, name))}
        for part in found:
            self.never_seen.pop(part, None)
        return found

    def values_in(self, record: dict[str, Any]) -> dict[str, Any]:
        return dict(self._found_in(record).values())

    def put_first(self, record: dict[str, Any], columns: Columns) -> tuple[dict[str, Any], Columns]:
        """For a plain record. No other column then serves for a chosen part."""
        if not self._names:
            return record, columns
        found = self._found_in(record)
        keys: dict[str, Any] = {part: (found[part][0],) if part in found else () for part in self._names}
        if "time" in keys:
            keys |= {"any_time": (), "is_time_chosen": True}
        if "id" in keys:
            keys["tweet_id"] = ()
        if "author" in keys:
            keys["author_id"] = ()
        return record | dict(found.values()), columns._replace(**keys)

    def applied_to(self, drafts: Sequence[Draft | None], record: dict[str, Any]) -> Sequence[Draft | None]:
        """For a platform's record."""
        found = self._found_in(record) if self._names else {}
        values = {part.replace("time", "created_at"): value for part, (_, value) in found.items()}
        served = tuple((part, key) for part, (key, _) in found.items())
        return [draft and draft._replace(**values, columns=served) for draft in drafts] if found else drafts
