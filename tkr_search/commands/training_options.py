"""Options that all training commands share. Each overrides the task's own default only if given."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from indexing.errors import TkrError
from tkr_search.commands.output import out, plain, print_json, table
from tkr_search.training.schedule import Schedule

T = TypeVar("T")
_PANEL = "Training"


def _option(explanation: str, **checks: Any) -> Any:
    return typer.Option(help=explanation, rich_help_panel=_PANEL, show_default=False, **checks)


Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="Where to save; a killed run resumes.")
]
Encoder = Annotated[str | None, _option("The model to start from: a name on the hub, or a folder.")]
Epochs = Annotated[float | None, _option("Passes over the data.", min=0.001)]
MaxSteps = Annotated[int | None, _option("Train for this many steps, instead of --epochs.", min=1)]
BatchSize = Annotated[int | None, _option("Examples in a batch.", min=1)]
Accumulation = Annotated[int | None, _option("Batches in a step.", min=1)]
LearningRate = Annotated[float | None, _option("The peak learning rate.", min=0)]
LoraRank = Annotated[int | None, _option("The rank of a LoRA adapter; 0 trains the whole encoder.", min=0)]
Seed = Annotated[
    int | None, _option("Seeds the order of examples, dropout and new weights.", min=0, max=2**32 - 1)
]
CheckpointEvery = Annotated[int | None, _option("Steps between checkpoints.", min=1)]
ValidationShare = Annotated[float | None, _option("The share of texts held out.", min=0, max=0.9)]


def overridden(defaults: T, given: Mapping[str, Any]) -> T:
    """A dataclass, with those of its fields replaced that a command's arguments give a value."""
    names = vars(defaults).keys() & given.keys()
    return replace(defaults, **{name: given[name] for name in names if given[name] is not None})  # type: ignore[type-var]


def schedule_from(defaults: Schedule, given: Mapping[str, Any]) -> Schedule:
    """A rate that suits an adapter would wreck a whole encoder, and the reverse would teach too little."""
    schedule = overridden(defaults, given)
    if given["learning_rate"] is None and bool(schedule.lora_rank) != bool(defaults.lora_rank):
        return replace(schedule, learning_rate=4e-4 if schedule.lora_rank else 3e-5)
    return schedule


def check_folder(folder: Path, overwrite: bool) -> None:
    if not overwrite and any((folder / name).exists() for name in ("tkr.json", "config.json")):
        raise TkrError(
            f"{folder} holds a model already; name another folder, or replace it with --overwrite."
        )


def print_report(report: dict[str, Any], folder: Path, as_json: bool) -> None:
    from accelerate import PartialState

    if not PartialState().is_main_process:
        return
    if as_json:
        print_json(report)
        return
    rows = table("", "value", numbers=("value",))
    rows.show_header = False
    for name, value in report.items():
        if isinstance(value, int | float):
            rows.add_row(
                name.replace("_", " "), f"{value:,.1f}" if isinstance(value, float) else f"{value:,}"
            )
    out.print(rows)
    out.print(plain(f"Saved in {folder}."))
