"""What commands print. Users' text always goes through `plain`, so that it stays text in a terminal."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from tkr_search.indexing.post import Quote
from tkr_search.results import to_json
from tkr_search.tables import write_csv
from tkr_search.wording import counted, quote_in_words, without_controls

if TYPE_CHECKING:
    from tkr_search.indexing.files import Skip

T = TypeVar("T")
out = Console(highlight=False, markup=False, emoji=False)
_err = Console(highlight=False, markup=False, emoji=False, stderr=True)

_CONTROLS_THAT_JSON_ALLOWS = re.compile(r"[\x7f-\x9f\u2028\u2029]")
_MOST_NAMED = 20


def plain(text: object, style: str = "") -> Text:
    return Text(without_controls(text), style=style)


def json_line(value: Any) -> bytes:
    line = _CONTROLS_THAT_JSON_ALLOWS.sub(lambda m: f"\\u{ord(m[0]):04x}", to_json(value).decode())
    return f"{line}\n".encode()


def print_json(value: Any) -> None:
    sys.stdout.buffer.write(json_line(value))


def note(message: object, style: str = "yellow") -> None:
    """Prints a message for the user on standard error."""
    _err.print(plain(message, style), soft_wrap=True)


def table(*columns: str, numbers: tuple[str, ...] = ()) -> Table:
    result = Table(box=None, header_style="dim", pad_edge=False)
    for column in columns:
        result.add_column(plain(column), justify="right" if column in numbers else "left", overflow="fold")
    return result


def bar(share: float, width: int = 20) -> Text:
    eighths = round(8 * width * min(max(share, 0.0), 1.0))
    return Text("█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip(), style="cyan")


def print_csv(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> None:
    write_csv(rows, columns, sys.stdout)


def print_post(text: Text, *details: str | None, indent: int = 0, quote: Quote | None = None) -> None:
    out.print(Padding.indent(text, indent))
    if quoted := quote_in_words(quote):
        out.print(Padding.indent(plain(quoted, "italic"), indent + 2))
    if shown := " · ".join(filter(None, details)):
        out.print(Padding.indent(plain(shown, "dim"), indent))


def without_skips(items: Iterable["T | Skip"]) -> Iterator[T]:
    """Yields the records that were read, and tells the user of those that were skipped."""
    from tkr_search.indexing.files import Skip

    skipped = 0
    for item in items:
        if not isinstance(item, Skip):
            yield item
        elif (skipped := skipped + 1) <= _MOST_NAMED:
            note(f"Skipped {item.file}, line {item.line}: {item.reason}", "dim")
    if skipped > _MOST_NAMED:
        note(f"Skipped {counted(skipped, 'record')} in all.")
