"""The options that several commands share, and the store and models that they name.

A command takes a dataclass of this module as one argument, and gets an option for each of its fields.
"""

from dataclasses import dataclass
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tkr_search.answering import POSTS_READ, SECOND_READER
from tkr_search.commands.output import note
from tkr_search.indexing.errors import TkrError
from tkr_search.selection import HELP, BadSelection, Conditions, select

if TYPE_CHECKING:
    from tkr_search.answerer import Answerer
    from tkr_search.corpus import Corpus
    from tkr_search.indexing.files import ReadOptions
    from tkr_search.plots import Plottable

DEFAULT_STORE = "tkr.db"
_INPUT, _MODELS, _SELECTION = "Reading files", "Models", "Selecting posts"


class Device(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"
    mps = "mps"


StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        envvar="TKR_STORE",
        metavar="FILE|URL",
        show_default=DEFAULT_STORE,
        help="A SQLite file, or http(s)://HOST:PORT/NAME for Elasticsearch.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
Limit = Annotated[int, typer.Option("--limit", "-n", "-k", min=1, max=10_000, help="How many to show.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", "--force", help="Replace an existing output.")]
Workers = Annotated[
    int | None,
    typer.Option(min=1, show_default="one a core", help="Processes that analyse posts; up to 1 GB each."),
]
_TextColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The field that holds the post.", rich_help_panel=_INPUT)
]
_IdColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column or key with the post's id.", rich_help_panel=_INPUT),
]
_AuthorColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The one with its author.", rich_help_panel=_INPUT)
]
_TimeColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The one with its time.", rich_help_panel=_INPUT)
]
Encoding = Annotated[
    str, typer.Option(metavar="NAME", help="The files' text encoding.", rich_help_panel=_INPUT)
]
_IncludePrivate = Annotated[
    bool,
    typer.Option(
        "--include-private", help="Also take chats, and posts not known to be public.", rich_help_panel=_INPUT
    ),
]
_DayFirst = Annotated[
    bool | None,
    typer.Option(
        "--day-first/--month-first",
        help="How to read 01/02/2024.",
        show_default=False,
        rich_help_panel=_INPUT,
    ),
]
_ReaderOption = Annotated[
    str,
    typer.Option(
        "--reader",
        metavar="DIR|NAME",
        help="A folder from `tkr train reader`, or a question-answering or seq2seq model on the hub.",
        rich_help_panel=_MODELS,
    ),
]
_SecondReader = Annotated[
    str,
    typer.Option(
        "--second-reader",
        metavar="DIR|NAME",
        envvar="TKR_SECOND_READER",
        help="The Flan-T5 that reads several posts at once, or none.",
        rich_help_panel=_MODELS,
    ),
]
ExtractorOption = Annotated[
    Path | None,
    typer.Option(
        "--extractor", metavar="DIR", help="A folder from `tkr train extractor`.", rich_help_panel=_MODELS
    ),
]
_Fast = Annotated[
    bool,
    typer.Option(
        "--fast", help="Go without the second reader, and infer no topics.", rich_help_panel=_MODELS
    ),
]
_Int8 = Annotated[
    bool, typer.Option(help="On a CPU, compute in 8 bits, which is quicker in bulk.", rich_help_panel=_MODELS)
]
PostsRead = Annotated[
    int,
    typer.Option("--posts", min=1, max=200, help="How many other posts to read for a question."),
]
PairColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The field with a pair's second text.")]
DeviceOption = Annotated[
    Device, typer.Option("--device", help="auto takes a CUDA GPU if there is one.", rich_help_panel=_MODELS)
]


@dataclass(frozen=True)
class RecordFiles:
    """How to read a file of records."""

    text_column: _TextColumn = None
    encoding: Encoding = "utf-8"

    def as_options(self) -> "ReadOptions":
        from tkr_search.indexing.files import ReadOptions

        return ReadOptions(**vars(self))


@dataclass(frozen=True)
class PostFiles(RecordFiles):
    """How to read a file of posts."""

    id_column: _IdColumn = None
    author_column: _AuthorColumn = None
    time_column: _TimeColumn = None
    include_private: _IncludePrivate = False
    day_first: _DayFirst = None


@dataclass(frozen=True)
class Models:
    """The arguments of `Answerer` that choose its models."""

    reader: _ReaderOption = "default"
    second_reader: _SecondReader = SECOND_READER
    extractor: ExtractorOption = None
    device: DeviceOption = Device.auto
    fast: _Fast = False
    int8: _Int8 = True

    def answerer(self, corpus: "Corpus | None", posts_read: int = POSTS_READ) -> "Answerer":
        from tkr_search.answerer import Answerer

        return Answerer(corpus, posts_read=posts_read, **vars(self))


def _option(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=_SELECTION, show_default=False)


@dataclass(frozen=True)
class Selection:
    hashtag: Annotated[str | None, _option("Only posts with this hashtag.")] = None
    query: Annotated[str | None, _option(HELP["query"], "WORDS")] = None
    since: Annotated[str | None, _option("Only posts from this date or time on.", "DATE")] = None
    until: Annotated[str | None, _option("Only posts up to and including it.", "DATE")] = None
    author: Annotated[list[str] | None, _option("Only posts by this author; repeat for more.", "NAME")] = None
    language: Annotated[list[str] | None, _option("Only posts in this language, such as es.", "CODE")] = None
    where: Annotated[
        list[str] | None, _option("Only posts whose field is so: airline=United, 'likes>=10'.", "CONDITION")
    ] = None
    timezone: Annotated[str | None, _option(HELP["timezone"], "ZONE")] = None

    def conditions(self, **changes: Any) -> Conditions:
        """The conditions that were given. Misuse is reported here, before a store or a model is opened."""
        given: Any = {
            name: value for name, value in (vars(self) | changes).items() if value not in (None, [])
        }
        try:
            select(**given)
        except BadSelection as error:
            raise typer.BadParameter(str(error)) from error
        return given


@dataclass(frozen=True)
class Chart:
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw it, as .svg, .png or .pdf.")
    ] = None
    overwrite: Overwrite = False

    def check(self) -> None:
        """Refuses a plot that could not be saved, before the work is done."""
        if not self.plot:
            return
        from tkr_search.output_files import check_output

        if self.plot.suffix.lower() not in (".svg", ".png", ".pdf"):
            raise typer.BadParameter("--plot must end in .svg, .png or .pdf.")
        if not find_spec("matplotlib"):
            raise TkrError("--plot needs matplotlib; run `pip install '.[plot]'` in the project's folder.")
        check_output(self.plot, [], self.overwrite)

    def save(self, result: "Plottable") -> None:
        if self.plot:
            from tkr_search.plots import save_plot

            is_drawn = save_plot(result, self.plot)
            note(f"Wrote {self.plot}." if is_drawn else "There is nothing to plot.", "dim")


def open_corpus(store: str | None, *, create: bool = False, device: str = "auto") -> "Corpus":
    from tkr_search.corpus import Corpus
    from tkr_search.indexing.cores import default_workers

    return Corpus(store or DEFAULT_STORE, create=create, device=device, workers=default_workers())


def open_to_read(store: str | None, device: str = "auto") -> "Corpus":
    """Opens a store, with a warning if a write to it is unfinished."""
    corpus = open_corpus(store, device=device)
    warn_if_unsettled(corpus)
    return corpus


def corpus_if_any(store: str | None) -> "Corpus | None":
    """Opens the store, or gives None if none was named and the default one does not exist."""
    if store or Path(DEFAULT_STORE).exists():
        return open_to_read(store)
    note(f"There is no {DEFAULT_STORE} here, so no topic knowledge is used; `tkr index` makes one.")
    return None


def warn_if_unsettled(corpus: "Corpus") -> None:
    if not corpus.stats().settled:
        note(
            f"A write to {corpus.name} is under way or was cut short, so posts may be missing and "
            "its counts may be wrong; wait for it, or run that command again."
        )


def check_one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise typer.BadParameter("give either --json or --csv.")
