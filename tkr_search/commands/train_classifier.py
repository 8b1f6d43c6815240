from pathlib import Path
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands import training_options as training


def train_classifier(
    file: Annotated[Path, typer.Argument(help="A table or JSON with each post's text and label.")],
    output: training.Output,
    overwrite: options.Overwrite = False,
    label_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The field with the label.")
    ] = None,
    encoder: training.Encoder = None,
    epochs: training.Epochs = None,
    max_steps: training.MaxSteps = None,
    batch_size: training.BatchSize = None,
    accumulation: training.Accumulation = None,
    learning_rate: training.LearningRate = None,
    lora_rank: training.LoraRank = None,
    seed: training.Seed = None,
    checkpoint_every: training.CheckpointEvery = None,
    validation_share: training.ValidationShare = None,
    device: options.DeviceOption = options.Device.auto,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
) -> None:
    """Train a model that labels posts, for `tkr classify`."""
    from tkr_search.classification.labelled import read_labelled

    training.check_folder(output, overwrite)
    examples = read_labelled(file, options.read_options(text_column, encoding), label_column)
    from tkr_search.training import classifier

    schedule = training.schedule_from(classifier.SCHEDULE, locals())
    share = classifier.VALIDATION_SHARE if validation_share is None else validation_share
    report = classifier.train_classifier(
        examples, output, encoder or classifier.ENCODER, schedule, validation_share=share, device=device
    )
    training.print_report(report, output, as_json)
