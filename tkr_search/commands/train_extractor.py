from pathlib import Path
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands import training_options as training


def train_extractor(
    files: Annotated[list[Path], typer.Argument(help="Lines of post, tab, phrase; or posts with hashtags.")],
    output: training.Output,
    overwrite: options.Overwrite = False,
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
    """Train the model that finds the topic of a post without a hashtag."""
    from tkr_search.training.phrases import read_phrase_examples

    training.check_folder(output, overwrite)
    examples = list(read_phrase_examples(files, options.read_options(text_column, encoding)))
    from tkr_search.training import extractor

    schedule = training.schedule_from(extractor.SCHEDULE, locals())
    share = extractor.VALIDATION_SHARE if validation_share is None else validation_share
    report = extractor.train_extractor(
        examples, output, encoder or extractor.ENCODER, schedule, validation_share=share, device=device
    )
    training.print_report(report, output, as_json)
