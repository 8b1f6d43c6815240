from enum import StrEnum
from typing import Annotated

import typer

from tkr_search.commands import options
from tkr_search.commands import training_options as training
from tkr_search.commands.skips import noting_skips

Preset = StrEnum("Preset", ["v1", "v2"])


def pretrain(
    output: training.Output,
    files: Annotated[
        list[str] | None, typer.Argument(help="Files of posts; without any, the store's.", show_default=False)
    ] = None,
    overwrite: options.Overwrite = False,
    store: options.StoreOption = None,
    preset: Annotated[Preset, typer.Option(help="v1 is BERT; v2 is ALBERT with new words.")] = Preset.v1,
    vocabulary: Annotated[
        str | None, typer.Option(metavar="FILE|NAME", help="Add the words of this file or tokenizer.")
    ] = None,
    new_words: Annotated[
        int | None, typer.Option(min=0, max=100_000, help="Add so many of the posts' common words.")
    ] = None,
    all_languages: Annotated[bool, typer.Option("--all-languages", help="Keep more than English.")] = False,
    encoder: training.Encoder = None,
    epochs: training.Epochs = None,
    max_steps: training.MaxSteps = None,
    batch_size: training.BatchSize = None,
    accumulation: training.Accumulation = None,
    learning_rate: training.LearningRate = None,
    seed: training.Seed = None,
    checkpoint_every: training.CheckpointEvery = None,
    validation_share: training.ValidationShare = None,
    device: options.DeviceOption = options.Device.auto,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = "utf-8",
    include_private: options.IncludePrivate = False,
    day_first: options.DayFirst = None,
    as_json: options.Json = False,
) -> None:
    """Adapt an encoder to your posts, for use wherever --encoder is taken."""
    given = dict(locals())
    from indexing.sources import read_posts
    from tkr_search.training.pretraining_recipes import PRESETS
    from tkr_search.training.text_pool import TextPool

    if vocabulary and new_words is not None:
        raise typer.BadParameter("give either --vocabulary or --new-words.")
    schedule = training.schedule_from(PRESETS[preset].schedule, given)
    recipe = training.overridden(PRESETS[preset], given | {"schedule": schedule})
    training.check_folder(output, overwrite)
    reading = options.read_options(text_column, encoding, include_private, day_first)
    posts = noting_skips(read_posts(files, reading)) if files else options.open_corpus(store)
    texts = TextPool(posts, recipe.validation_share, all_languages or not files)
    from tkr_search.training import pretraining

    training.print_report(pretraining.pretrain(texts, output, recipe, device), output, as_json)
