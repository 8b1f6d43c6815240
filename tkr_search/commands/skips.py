"""Records that are no posts, for the commands that keep no account of them."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from tkr_search.commands.output import note
from tkr_search.wording import counted

if TYPE_CHECKING:
    from tkr_search.indexing.files import Skip
    from tkr_search.indexing.post import Post

_MOST_NAMED = 20


def noting_skips(items: Iterable["Post | Skip"]) -> Iterator["Post"]:
    from tkr_search.indexing.post import Post

    skipped = 0
    for item in items:
        if isinstance(item, Post):
            yield item
        elif (skipped := skipped + 1) <= _MOST_NAMED:
            note(f"Skipped {item.file}, line {item.line}: {item.reason}", "dim")
    if skipped > _MOST_NAMED:
        note(f"Skipped {counted(skipped, 'record')} in all.")
