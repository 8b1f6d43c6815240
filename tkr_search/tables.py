"""Results as tables: CSV, a DataFrame in one call, and a readable form in a notebook."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TextIO, TypeVar

from tkr_search.indexing.post import Post
from tkr_search.indexing.text.cleanup import decode_entities
from tkr_search.wording import without_controls

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")
_ROWS_SHOWN = 60
_NO_COLUMNS = ("fields", "aliases", "repost_of", "computed", "quote", "links", "chat")


def conversation_cells(post: Post) -> dict[str, str]:
    """What is known of a post's parent, quote and links, by the name of its column."""
    quote = {f"quote_{part}": value for part, value in post.quote._asdict().items()} if post.quote else {}
    cells = {"reply_to": post.reply_to, **quote, "links": " ".join(post.links)}
    return {name: value for name, value in cells.items() if value}


def as_row(item: Any) -> dict[str, Any]:
    """A result as a table's row. A post's fields come last, with "fields." before a name that is taken."""
    if not isinstance(item, Post):
        return dict(vars(item))
    row = item.as_json()
    row = {name: value for name, value in row.items() if name not in _NO_COLUMNS}
    row |= conversation_cells(item)
    return row | {f"fields.{name}" if name in row else name: value for name, value in item.fields.items()}


def _cell(value: object, column: str = "") -> object:
    """A value for a CSV cell, guarded if a spreadsheet would run it as a formula."""
    if not isinstance(value, str):
        return value
    text = without_controls(decode_entities(value) if column in ("text", "quote_text") else value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_csv(rows: Iterable[Mapping[str, object]], columns: Sequence[str], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column), column) for column in columns] for row in rows)


def as_frame(rows: Iterable[dict[str, Any]]) -> "pandas.DataFrame":
    import pandas

    frame = pandas.DataFrame(list(rows))
    if "created_at" in frame:
        frame["created_at"] = pandas.to_datetime(frame["created_at"], utc=True, errors="coerce")
    return frame


class Table:
    def rows(self) -> Iterable[dict[str, Any]]:
        raise NotImplementedError

    def to_frame(self) -> "pandas.DataFrame":
        """The result as a pandas DataFrame."""
        return as_frame(self.rows())

    def _repr_html_(self) -> str:
        # The classes keep a notebook from reading the text between two dollar signs as a formula.
        classes = "tex2jax_ignore mathjax_ignore"
        return self.to_frame().to_html(
            index=False, na_rep="", max_rows=_ROWS_SHOWN, border=0, classes=classes
        )


class Listing(Table, list[T]):
    """A list with a row for each item."""

    def rows(self) -> Iterable[dict[str, Any]]:
        return map(as_row, self)
