from pathlib import Path
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.training_options import AdapterTraining


def train_classifier(
    file: Annotated[Path, typer.Argument(help="A table or JSON with each post's text and label.")],
    *,
    label_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The field with the label.")
    ] = None,
    training: AdapterTraining,
    reading: options.RecordFiles,
) -> None:
    """Train a model that labels posts, for `tkr classify`."""
    from tkr_search.classification.labelled import read_labelled

    training.check_folder()
    examples = read_labelled(file, reading.as_options(), label_column)
    from tkr_search.training import classifier

    recipe = training.applied_to(classifier.RECIPE)
    training.print_report(classifier.train_classifier(examples, training.output, recipe, training.runtime))
