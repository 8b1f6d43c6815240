"""What the commands share that give each post a label, and can store it as a field."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tkr_search.commands import options
from tkr_search.commands.output import note
from tkr_search.commands.selecting import Selecting
from tkr_search.commands.skips import T, noting_skips
from tkr_search.indexing.post import Post, field_key
from tkr_search.results import Tally
from tkr_search.wording import counted

if TYPE_CHECKING:
    from tkr_search.indexing.files import Skip

POSTS_AT_ONCE = 1024
FileToLabel = Annotated[
    str | None, typer.Argument(help="A file of posts; - is standard input. Without it, the store's posts.")
]


def posts_to_label(
    file: str | None, selecting: Selecting, store: str | None, reading: options.PostFiles
) -> Iterator[Post]:
    """An unreadable file or a bad selection fails here, before a model loads."""
    from tkr_search.indexing.formats import read_posts

    conditions = selecting.conditions()
    if file is None:
        return options.open_corpus(store).posts(**conditions)
    if conditions:
        raise typer.BadParameter("a selection applies to the store's posts; leave it or the file out.")
    return opened(read_posts([file], reading.as_options()))


def opened(items: Iterator["T | Skip"]) -> Iterator[T]:
    """Reads the first item now, and the rest on demand."""
    return noting_skips(chain(list(islice(items, 1)), items))


class StoredField:
    """Without a name, it does nothing. It stores a second field too, whose name has that `ending`. It
    replaces what an earlier run stored, and never a value of the user's."""

    def __init__(self, store: str | None, name: str | None, ending: str) -> None:
        if name is not None and (not name.strip() or any(sign in name for sign in "=<>!")):
            raise typer.BadParameter("--store-as needs a name without =, <, > and !.")
        self._name, self._corpus = name, options.open_corpus(store) if name else None
        self._given = self._stored = 0
        if self._corpus and name:
            for key in (field_key(name), field_key(name) + ending):
                if key in Tally.BUILT_IN or self._corpus.is_own_field(key):
                    raise typer.BadParameter(f"the posts have their own {key}; give --store-as another name.")

    def set(self, labelled: Iterable[tuple[Post, dict[str, Any]]]) -> None:
        """Each value goes by what is added to the field's name for it."""
        if self._corpus:
            changes = [
                (post, {f"{self._name}{end}": each for end, each in own.items()}) for post, own in labelled
            ]
            self._given += len(changes)
            self._stored += self._corpus.set_fields(changes, computed=True)

    def report(self) -> None:
        if self._corpus:
            absent = self._given - self._stored
            others = f" The store lacks the other {absent:,}; index them first." if absent else ""
            note(
                f"Stored the field {self._name} on {counted(self._stored, 'post')}.{others}",
                "yellow" if absent else "dim",
            )
