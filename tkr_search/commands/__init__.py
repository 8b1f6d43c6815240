"""The `tkr` command. Every module here loads at start-up, so each imports what is heavy when it runs."""

import gc
import io
import logging
import os
import sys
from copy import copy

import typer

from tkr_search.commands import (
    analyze,
    answer,
    ask,
    brief,
    classify,
    concepts,
    count,
    download,
    evaluate,
    export,
    forget,
    hashtags,
    index,
    mcp,
    pretrain,
    reindex,
    search,
    serve,
    stats,
    tag,
    themes,
    train_classifier,
    train_extractor,
    train_reader,
    train_tagger,
)
from tkr_search.commands.groups import with_groups_spread
from tkr_search.commands.output import note
from tkr_search.indexing.errors import TkrError

app = typer.Typer(
    name="tkr",
    help="Index social media posts, see what a hashtag is about, and answer questions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks show local variables, which may hold credentials
)
train = typer.Typer(help="Train a model on your own data.", no_args_is_help=True)

for panel, commands in {
    "Keep posts": [index.index, stats.stats, export.export, forget.forget, reindex.reindex],
    "Explore": [
        themes.themes,
        brief.brief,
        concepts.concepts,
        count.count,
        hashtags.hashtags,
        search.search,
        analyze.analyze,
        serve.serve,
        mcp.mcp,
    ],
    "Answer": [ask.ask, answer.answer, evaluate.evaluate, download.download],
    "Label": [classify.classify, tag.tag],
}.items():
    for command in commands:
        app.command(rich_help_panel=panel)(with_groups_spread(command))  # type: ignore[arg-type]
app.command(rich_help_panel="Train")(with_groups_spread(pretrain.pretrain))
app.add_typer(train, name="train", rich_help_panel="Train")
train.command("reader")(with_groups_spread(train_reader.train_reader))
train.command("extractor")(with_groups_spread(train_extractor.train_extractor))
train.command("classifier")(with_groups_spread(train_classifier.train_classifier))
train.command("tagger")(with_groups_spread(train_tagger.train_tagger))


@app.callback(invoke_without_command=True)
def _root(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    if version:
        from importlib.metadata import version as installed

        print(installed("tkr-search"))
        raise typer.Exit


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def _narrowed(arguments: list[str]) -> typer.Typer:
    """The app with only the command that is called, since Typer prepares every option of every command."""
    called = [
        each
        for each in app.registered_commands
        if each.callback and [each.callback.__name__] == arguments[:1]
    ]
    if not called:
        return app
    narrowed = copy(app)
    narrowed.registered_commands, narrowed.registered_groups = called, []
    return narrowed


def main() -> None:
    gc.set_threshold(100_000)  # at the default, collections take a quarter of the time to import torch
    if isinstance(sys.stdout, io.TextIOWrapper):  # as JSON and CSV are, a file is written in UTF-8
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    logging.getLogger("tkr").handlers = [_Notes()]
    try:
        try:
            _narrowed(sys.argv[1:])(prog_name="tkr")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # as under `tkr export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except TkrError as error:
        note(f"Error: {error}", "red")
        sys.exit(1)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        note(
            f"Error: {error.strerror or error}{place}; check the path, its permissions and free space.", "red"
        )
        sys.exit(1)
