"""The `tkr` command. Every module here loads at start-up, so each imports what is heavy when it runs."""

import gc
import inspect
import io
import logging
import os
import sys
from collections.abc import Callable
from copy import copy
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any

import typer
from typer.core import TyperCommand

from tkr_search.commands import (
    answers,
    brief,
    concepts,
    estimates,
    evaluate,
    labels,
    lookups,
    posts,
    servers,
    themes,
    train,
)
from tkr_search.commands.output import note
from tkr_search.indexing.errors import TkrError

_GIVEN_ONCE = ("hashtag", "query", "since", "until", "label_column", "predicted", "sum_of")


class _Command(TyperCommand):
    """A command that refuses a second --query and the like, which would silently replace the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            if option.name in _GIVEN_ONCE and not option.multiple and given.count(option) > 1:
                joined = " Join several as --query '#one #other', or with OR." * (
                    option.name in _GIVEN_ONCE[:2]
                )
                raise typer.BadParameter(f"give it once.{joined}", ctx, param_hint=option.opts[0])
        return super().parse_args(ctx, args)


def _with_flat_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, with an option for each field of its dataclass arguments."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += inspect.signature(groups[name]).parameters.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def flat(**given: Any) -> None:
        gathered = {
            name: group(**{field.name: given.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**given, **gathered)

    flat.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(flat)["__signature__"] = inspect.Signature(
        [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    )
    return flat


app = typer.Typer(
    name="tkr",
    help="Index social media posts, see what a hashtag is about, and answer questions.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # its tracebacks show local variables, which may hold credentials
)
train_app = typer.Typer(help="Train a model on your own data.", no_args_is_help=True)

_PANELS: dict[str, list[Any]] = {
    "Keep posts": [posts.index, posts.stats, posts.export, posts.forget, posts.reindex],
    "Explore": [
        themes.themes,
        brief.brief,
        concepts.concepts,
        lookups.count,
        lookups.hashtags,
        lookups.search,
        lookups.thread,
        lookups.analyze,
        servers.serve,
        servers.mcp,
    ],
    "Answer": [answers.ask, answers.answer, evaluate.evaluate, answers.download],
    "Label": [estimates.sample, estimates.estimate, labels.classify, labels.tag],
    "Train": [train.pretrain],
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(cls=_Command, rich_help_panel=panel)(_with_flat_options(command))
app.add_typer(train_app, name="train", rich_help_panel="Train")
train_app.command("reader")(_with_flat_options(train.train_reader))
train_app.command("extractor")(_with_flat_options(train.train_extractor))
train_app.command("classifier")(_with_flat_options(train.train_classifier))
train_app.command("tagger")(_with_flat_options(train.train_tagger))


@app.callback(invoke_without_command=True)
def _root(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    if version:
        from importlib.metadata import version as installed

        print(installed("tkr-search"))
        raise typer.Exit


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def _app_for(arguments: list[str]) -> typer.Typer:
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
    logging.getLogger("tkr").handlers = [_NoteHandler()]
    try:
        try:
            _app_for(sys.argv[1:])(prog_name="tkr")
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
