from pathlib import Path
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.training_options import AdapterTraining, ValidationFile


def train_tagger(
    file: Annotated[Path, typer.Argument(help="A CoNLL file, or JSON with each text's entities as spans.")],
    *,
    validation: ValidationFile = None,
    training: AdapterTraining,
    reading: options.RecordFiles,
) -> None:
    """Train a model that marks entities in posts, for `tkr tag`."""
    from tkr_search.tagging.tagged import read_tagged

    training.check_folder()
    examples = read_tagged(file, reading.as_options())
    held_out = read_tagged(validation, reading.as_options()) if validation else None
    from tkr_search.training import tagger

    recipe = training.applied_to(tagger.RECIPE)
    training.print_report(tagger.train_tagger(examples, training.output, recipe, training.runtime, held_out))
