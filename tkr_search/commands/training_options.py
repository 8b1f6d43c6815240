"""Options that all training commands share. Each overrides the task's own default only if given."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from tkr_search.commands import options
from tkr_search.commands.output import out, plain, print_json, table
from tkr_search.indexing.errors import TkrError
from tkr_search.training.schedule import Recipe

if TYPE_CHECKING:
    from tkr_search.models.runtime import Runtime

T = TypeVar("T")
AnyRecipe = TypeVar("AnyRecipe", bound=Recipe)
_PANEL = "Training"


def _option(explanation: str, **checks: Any) -> Any:
    return typer.Option(help=explanation, rich_help_panel=_PANEL, show_default=False, **checks)


ValidationFile = Annotated[
    Path | None, _option("Score on this file, and hold out none of the other.", metavar="FILE")
]


def overridden(defaults: T, given: Mapping[str, Any]) -> T:
    """A copy of a dataclass, in which the fields that `given` has a value for are replaced."""
    names = vars(defaults).keys() & given.keys()
    return replace(defaults, **{name: given[name] for name in names if given[name] is not None})  # type: ignore[type-var]


@dataclass(frozen=True)
class Training:
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="Where to save; a killed run resumes.")
    ]
    overwrite: options.Overwrite = False
    encoder: Annotated[str | None, _option("The model to start from: a name on the hub, or a folder.")] = None
    epochs: Annotated[float | None, _option("Passes over the data.", min=0.001)] = None
    max_steps: Annotated[int | None, _option("Train for this many steps, instead of --epochs.", min=1)] = None
    batch_size: Annotated[int | None, _option("Examples in a batch.", min=1)] = None
    accumulation: Annotated[int | None, _option("Batches in a step.", min=1)] = None
    learning_rate: Annotated[float | None, _option("The peak learning rate.", min=0)] = None
    seed: Annotated[
        int | None, _option("Seeds the order of examples, dropout and new weights.", min=0, max=2**32 - 1)
    ] = None
    checkpoint_every: Annotated[int | None, _option("Steps between checkpoints.", min=1)] = None
    validation_share: Annotated[float | None, _option("The share of texts held out.", min=0, max=0.9)] = None
    device: options.DeviceOption = options.Device.auto
    as_json: options.Json = False

    @property
    def runtime(self) -> "Runtime":
        from tkr_search.models.runtime import Runtime

        return Runtime(self.device)

    def applied_to(self, recipe: AnyRecipe) -> AnyRecipe:
        schedule = overridden(recipe.schedule, vars(self))
        # A rate that suits an adapter would wreck a whole encoder, and the reverse would teach too little.
        if self.learning_rate is None and bool(schedule.lora_rank) != bool(recipe.schedule.lora_rank):
            schedule = replace(schedule, learning_rate=4e-4 if schedule.lora_rank else 3e-5)
        return overridden(recipe, vars(self) | {"schedule": schedule})

    def check_folder(self) -> None:
        if not self.overwrite and any((self.output / name).exists() for name in ("tkr.json", "config.json")):
            raise TkrError(
                f"{self.output} holds a model already; name another folder, or replace it with --overwrite."
            )

    def print_report(self, report: dict[str, Any]) -> None:
        if not self.runtime.accelerator.is_main_process:
            return
        if self.as_json:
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
        if labels := report.get("labels"):
            out.print(plain(f"Labels: {shorten(', '.join(labels), 200, placeholder=' …')}"))
        out.print(plain(f"Saved in {self.output}."))


@dataclass(frozen=True)
class AdapterTraining(Training):
    lora_rank: Annotated[
        int | None, _option("The rank of a LoRA adapter; 0 trains the whole encoder.", min=0)
    ] = None
