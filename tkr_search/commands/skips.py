"""Records that are no posts, for the commands that keep no account of them."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from tkr_search.commands.output import note
from tkr_search.wording import counted

if TYPE_CHECKING:
    from tkr_search.indexing.files import Skip

T = TypeVar("T")
_MOST_NAMED = 20


def noting_skips(items: Iterable["T | Skip"]) -> Iterator[T]:
    from tkr_search.indexing.files import Skip

    skipped = 0
    for item in items:
        if not isinstance(item, Skip):
            yield item
        elif (skipped := skipped + 1) <= _MOST_NAMED:
            note(f"Skipped {item.file}, line {item.line}: {item.reason}", "dim")
    if skipped > _MOST_NAMED:
        note(f"Skipped {counted(skipped, 'record')} in all.")
