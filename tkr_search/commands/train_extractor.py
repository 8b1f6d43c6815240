from pathlib import Path
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands.training_options import AdapterTraining


def train_extractor(
    files: Annotated[list[Path], typer.Argument(help="Lines of post, tab, phrase; or posts with hashtags.")],
    *,
    training: AdapterTraining,
    reading: options.RecordFiles,
) -> None:
    """Train the model that finds the topic of a post without a hashtag."""
    from tkr_search.training.phrases import read_phrase_examples

    training.check_folder()
    examples = list(read_phrase_examples(files, reading.as_options()))
    from tkr_search.training import extractor

    recipe = training.applied_to(extractor.RECIPE)
    training.print_report(extractor.train_extractor(examples, training.output, recipe, training.runtime))
