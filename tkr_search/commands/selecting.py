"""The options that select posts. They mean the same in every command."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from tkr_search.selection import BadSelection, Conditions, select

_PANEL = "Selecting posts"


def _option(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=_PANEL, show_default=False)


@dataclass(frozen=True)
class Selecting:
    hashtag: Annotated[str | None, _option("Only posts with this hashtag.")] = None
    query: Annotated[str | None, _option("Only posts with all these words.", "WORDS")] = None
    since: Annotated[str | None, _option("Only posts from this UTC date or time on.", "DATE")] = None
    until: Annotated[str | None, _option("Only posts up to and including it.", "DATE")] = None
    author: Annotated[list[str] | None, _option("Only posts by this author; repeat for more.", "NAME")] = None
    language: Annotated[list[str] | None, _option("Only posts in this language, such as es.", "CODE")] = None
    where: Annotated[
        list[str] | None, _option("Only posts whose field is so: airline=United, 'likes>=10'.", "CONDITION")
    ] = None

    def conditions(self, **changes: Any) -> Conditions:
        """Those that are given. Misuse is reported here, before a store or a model is opened."""
        given: Any = {
            name: value for name, value in (vars(self) | changes).items() if value not in (None, [])
        }
        try:
            select(**given)
        except BadSelection as error:
            raise typer.BadParameter(str(error)) from error
        return given
