"""Options that several commands share. groups.py spreads each dataclass here into options of its own."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tkr_search.answering import POSTS_READ
from tkr_search.commands.output import note

if TYPE_CHECKING:
    from tkr_search.answering.answerer import Answerer
    from tkr_search.corpus import Corpus
    from tkr_search.indexing.files import ReadOptions

DEFAULT_STORE = "tkr.db"
_INPUT, _MODELS = "Reading files", "Models"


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
    typer.Option(min=1, show_default="one a core", help="Processes that analyse posts; 300 MB each."),
]

TextColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The field that holds the post.", rich_help_panel=_INPUT)
]
IdColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column or key with the post's id.", rich_help_panel=_INPUT),
]
AuthorColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The one with its author.", rich_help_panel=_INPUT)
]
TimeColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The one with its time.", rich_help_panel=_INPUT)
]
Encoding = Annotated[
    str, typer.Option(metavar="NAME", help="The files' text encoding.", rich_help_panel=_INPUT)
]
IncludePrivate = Annotated[
    bool,
    typer.Option(
        "--include-private", help="Also take chats, and posts not known to be public.", rich_help_panel=_INPUT
    ),
]
DayFirst = Annotated[
    bool | None,
    typer.Option(
        "--day-first/--month-first",
        help="How to read 01/02/2024.",
        show_default=False,
        rich_help_panel=_INPUT,
    ),
]

DeviceOption = Annotated[
    Device, typer.Option("--device", help="auto takes a CUDA GPU if there is one.", rich_help_panel=_MODELS)
]
ReaderOption = Annotated[
    str,
    typer.Option(
        "--reader",
        metavar="DIR|NAME",
        help="A folder from `tkr train reader`, or a question-answering or seq2seq model on the hub.",
        rich_help_panel=_MODELS,
    ),
]
ExtractorOption = Annotated[
    Path | None,
    typer.Option(
        "--extractor", metavar="DIR", help="A folder from `tkr train extractor`.", rich_help_panel=_MODELS
    ),
]
Fast = Annotated[
    bool,
    typer.Option(
        "--fast", help="Skip two of the reader's layers, and infer no topics.", rich_help_panel=_MODELS
    ),
]
Int8 = Annotated[
    bool, typer.Option(help="On a CPU, compute in 8 bits, which is quicker in bulk.", rich_help_panel=_MODELS)
]
PostsRead = Annotated[
    int,
    typer.Option("--posts", min=1, max=200, help="How many other posts to read for a question."),
]
PairColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The field with a pair's second text.")]


@dataclass(frozen=True)
class RecordFiles:
    """How to read a file of records."""

    text_column: TextColumn = None
    encoding: Encoding = "utf-8"

    def as_options(self) -> "ReadOptions":
        from tkr_search.indexing.files import ReadOptions

        return ReadOptions(**vars(self))


@dataclass(frozen=True)
class PostFiles(RecordFiles):
    """How to read a file of posts."""

    id_column: IdColumn = None
    author_column: AuthorColumn = None
    time_column: TimeColumn = None
    include_private: IncludePrivate = False
    day_first: DayFirst = None


@dataclass(frozen=True)
class Models:
    """The arguments of `Answerer` that choose its models."""

    reader: ReaderOption = "default"
    extractor: ExtractorOption = None
    device: DeviceOption = Device.auto
    fast: Fast = False
    int8: Int8 = True

    def answerer(self, corpus: "Corpus | None", posts_read: int = POSTS_READ) -> "Answerer":
        from tkr_search.answering.answerer import Answerer
        from tkr_search.indexing.text.tokens import keep_torch_out_of_spacy

        keep_torch_out_of_spacy()
        return Answerer(corpus, posts_read=posts_read, **vars(self))


def open_corpus(store: str | None, *, create: bool = False, device: str = "auto") -> "Corpus":
    from tkr_search.corpus import Corpus
    from tkr_search.indexing.cores import default_workers

    return Corpus(store or DEFAULT_STORE, create=create, device=device, workers=default_workers())


def corpus_if_any(store: str | None) -> "Corpus | None":
    """A store that the user named must exist; the default one need not."""
    if store or Path(DEFAULT_STORE).exists():
        return warned_if_unsettled(open_corpus(store))
    note(f"There is no {DEFAULT_STORE} here, so no topic knowledge is used; `tkr index` makes one.")
    return None


def warned_if_unsettled(corpus: "Corpus") -> "Corpus":
    if not corpus.stats().settled:
        note(
            f"A write to {corpus.name} is under way or was cut short, so posts may be missing and "
            "its counts may be wrong; wait for it, or run that command again."
        )
    return corpus


def one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise typer.BadParameter("give either --json or --csv.")
