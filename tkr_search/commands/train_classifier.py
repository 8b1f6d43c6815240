from pathlib import Path
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.training_options import AdapterTraining, ValidationFile


def train_classifier(
    file: Annotated[
        Path, typer.Argument(help="A table or JSON with a text, or a pair of texts, and a label in each row.")
    ],
    *,
    label_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The field with the label.")
    ] = None,
    pair_column: options.PairColumn = None,
    numeric: Annotated[
        bool | None, typer.Option(help="Predict the label as a number, not as a class.", show_default=False)
    ] = None,
    validation: ValidationFile = None,
    training: AdapterTraining,
    reading: options.RecordFiles,
) -> None:
    """Train a model that labels posts, for `tkr classify`."""
    from tkr_search.classification.labelled import read_labelled

    training.check_folder()
    columns = (reading.as_options(), label_column, pair_column)
    examples = read_labelled(file, *columns, numeric)
    is_numeric = isinstance(examples[0].label, float)
    held_out = read_labelled(validation, *columns, is_numeric) if validation else None
    from tkr_search.training import classifier

    recipe = training.applied_to(classifier.RECIPE)
    training.print_report(
        classifier.train_classifier(examples, training.output, recipe, training.runtime, held_out)
    )
