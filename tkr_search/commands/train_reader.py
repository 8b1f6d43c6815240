from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from indexing.errors import TkrError
from tkr_search.commands import options
from tkr_search.commands import training_options as training
from tkr_search.commands.output import counted, note

Preset = StrEnum("Preset", ["default", "paper"])
Knowledge = StrEnum("Knowledge", ["fusion", "concat", "none"])
_SHAPING = ("encoder", "lora_rank", "knowledge", "self_attention", "lstm", "contextual_concepts")


def _option(explanation: str, *names: str, **checks: Any) -> Any:
    return typer.Option(*names, help=explanation, rich_help_panel="The reader", show_default=False, **checks)


def _check_same_shape(given: dict[str, Any]) -> None:
    shaping = [name for name in _SHAPING if given[name] is not None]
    if given["preset"] != Preset.default:
        shaping.append("preset")
    if shaping:
        option = shaping[0].replace("_", "-")
        raise TkrError(f"--start-from keeps that reader's layers; leave out --{option}, or train anew.")


def train_reader(
    file: Annotated[Path, typer.Argument(help="Records with `question`, `tweet` and `answer`.")],
    output: training.Output,
    overwrite: options.Overwrite = False,
    store: options.StoreOption = None,
    preset: Annotated[Preset, typer.Option(help="The settings that other options change.")] = Preset.default,
    start_from: Annotated[
        str | None, typer.Option(metavar="READER", help="Train a saved reader, or `default`, further.")
    ] = None,
    knowledge: Annotated[
        Knowledge | None, _option("concat is Knowledge Concat; none is BERT Extraction.")
    ] = None,
    k: Annotated[int | None, _option("Concepts to read.", "-k", min=1, max=64)] = None,
    span_threshold: Annotated[float | None, _option("The least F1 of a span to learn.", min=0, max=1)] = None,
    score_scaling: Annotated[bool | None, _option("Eq. 9.")] = None,
    self_attention: Annotated[bool | None, _option("Eq. 8.")] = None,
    word_aggregation: Annotated[bool | None, _option("Eq. 7.")] = None,
    lstm: Annotated[bool | None, _option("Eq. 11, or a dense layer.")] = None,
    contextual_concepts: Annotated[bool | None, _option("Eq. 6, or word embeddings alone.")] = None,
    wording: Annotated[bool | None, _option("Read and say hashtags and handles as words.")] = None,
    decoy_share: Annotated[
        float | None, _option("The share of questions also put to a post without the answer.", min=0, max=1)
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
    extractor: options.ExtractorOption = None,
    device: options.DeviceOption = options.Device.auto,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
) -> None:
    """Train a reader on questions with answers, and on the store's topic knowledge."""
    from tkr_search.answering.questions import read_questions
    from tkr_search.training.reader_recipes import PRESETS, continuing

    given = dict(locals())
    recipe = continuing(start_from) if start_from else PRESETS[preset]
    if start_from:
        _check_same_shape(given)
    settings = training.overridden(recipe.settings, given | {"knowledge": knowledge and knowledge.value})
    recipe = training.overridden(
        recipe, given | {"settings": settings, "schedule": training.schedule_from(recipe.schedule, given)}
    )
    training.check_folder(output, overwrite)
    records = list(read_questions(file, options.read_options(text_column, encoding)))
    questions = [question for question in records if question.tweet and question.answers]
    if not questions:
        raise TkrError(f"No record in {file} has a `question`, a `tweet` and an `answer`; give all three.")
    if len(questions) < len(records):
        note(f"Left out {counted(len(records) - len(questions), 'record')} lacking a tweet or answer.")
    corpus = options.corpus_if_any(store)
    from tkr_search.training import reader
    from tkr_search.training.reader_examples import gather_examples

    examples = gather_examples(questions, corpus.store if corpus else None, recipe, extractor, device)
    training.print_report(reader.train_reader(examples, output, recipe, device), output, as_json)
