"""The options that save a result as a figure."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.output import note
from tkr_search.indexing.errors import TkrError

if TYPE_CHECKING:
    from tkr_search.plots import Plottable


@dataclass(frozen=True)
class Plotting:
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw it, as .svg, .png or .pdf.")
    ] = None
    overwrite: options.Overwrite = False

    def check(self) -> None:
        """Fails before the work is done."""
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
