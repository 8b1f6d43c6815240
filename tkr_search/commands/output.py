"""What commands print. Users' text always goes through `plain`, so that it stays text in a terminal."""

import re
import sys
from typing import Any

import orjson
from rich.console import Console
from rich.table import Table
from rich.text import Text

out = Console(highlight=False, markup=False, emoji=False)
err = Console(highlight=False, markup=False, emoji=False, stderr=True)

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_CONTROLS_THAT_JSON_ALLOWS = re.compile(r"[\x7f-\x9f\u2028\u2029]")


def plain(text: object, style: str = "") -> Text:
    """Each control character becomes one space, so offsets into the text still hold."""
    return Text(_CONTROLS.sub(" ", str(text)), style=style)


def json_line(value: Any) -> bytes:
    line = _CONTROLS_THAT_JSON_ALLOWS.sub(lambda m: f"\\u{ord(m[0]):04x}", orjson.dumps(value).decode())
    return f"{line}\n".encode()


def print_json(value: Any) -> None:
    sys.stdout.buffer.write(json_line(value))


def note(message: object, style: str = "yellow") -> None:
    err.print(plain(message, style), soft_wrap=True)


def table(*columns: str, numbers: tuple[str, ...] = ()) -> Table:
    result = Table(box=None, header_style="dim", pad_edge=False)
    for column in columns:
        result.add_column(plain(column), justify="right" if column in numbers else "left", overflow="fold")
    return result
