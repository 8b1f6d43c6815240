from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from tkr_search.commands import options
from tkr_search.commands.output import note
from tkr_search.commands.training_options import AdapterTraining, overridden
from tkr_search.indexing.errors import TkrError
from tkr_search.wording import counted

Preset = StrEnum("Preset", ["default", "paper"])
KnowledgeMode = StrEnum("KnowledgeMode", ["fusion", "concat", "none"])
_SHAPING = (
    "encoder",
    "lora_rank",
    "knowledge",
    "self_attention",
    "lstm",
    "contextual_concepts",
    "concept_answers",
)


def _option(explanation: str, *names: str, **checks: Any) -> Any:
    return typer.Option(*names, help=explanation, rich_help_panel="The reader", show_default=False, **checks)


@dataclass(frozen=True)
class ReaderOptions:
    knowledge: Annotated[
        KnowledgeMode | None, _option("concat is Knowledge Concat; none is BERT Extraction.")
    ] = None
    k: Annotated[int | None, _option("Concepts to read.", "-k", min=1, max=64)] = None
    span_threshold: Annotated[float | None, _option("The least F1 of a span to learn.", min=0, max=1)] = None
    score_scaling: Annotated[bool | None, _option("Weigh each concept by its score (Eq. 9).")] = None
    self_attention: Annotated[bool | None, _option("Let concepts attend to each other (Eq. 8).")] = None
    word_aggregation: Annotated[bool | None, _option("Average a concept's words (Eq. 7).")] = None
    lstm: Annotated[bool | None, _option("Mix by an LSTM (Eq. 11), or a dense layer.")] = None
    contextual_concepts: Annotated[
        bool | None, _option("Encode concepts (Eq. 6), or only embed their words.")
    ] = None
    wording: Annotated[bool | None, _option("Read and say hashtags and handles as words.")] = None
    concept_answers: Annotated[bool | None, _option("Learn which concept answers.")] = None
    hidden_share: Annotated[
        float | None, _option("The share of short answers also taken out of their post.", min=0, max=1)
    ] = None
    decoy_share: Annotated[
        float | None, _option("The share of questions also put to a post without the answer.", min=0, max=1)
    ] = None


def _check_same_layers(preset: Preset, given: dict[str, Any]) -> None:
    shaping = [name for name in _SHAPING if given[name] is not None]
    if preset != Preset.default:
        shaping.append("preset")
    if shaping:
        option = shaping[0].replace("_", "-")
        raise TkrError(f"--start-from keeps that reader's layers; leave out --{option}, or train anew.")


def train_reader(
    file: Annotated[Path, typer.Argument(help="Records with `question`, `tweet` and `answer`.")],
    *,
    store: options.StoreOption = None,
    preset: Annotated[Preset, typer.Option(help="The settings that other options change.")] = Preset.default,
    start_from: Annotated[
        str | None, typer.Option(metavar="READER", help="Train a saved reader, or `default`, further.")
    ] = None,
    topics: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also learn questions about whole hashtags or searches."),
    ] = None,
    sample: Annotated[
        float, typer.Option(min=0, max=1, help="The share of the file's questions to use.")
    ] = 1.0,
    shape: ReaderOptions,
    training: AdapterTraining,
    extractor: options.ExtractorOption = None,
    reading: options.RecordFiles,
) -> None:
    """Train a reader on questions with answers, and on the store's topic knowledge."""
    from tkr_search.answering.questions import read_questions
    from tkr_search.training.reader_recipes import PRESETS, continuing
    from tkr_search.training.schedule import split_by_text

    recipe = training.applied_to(continuing(start_from) if start_from else PRESETS[preset])
    if start_from:
        _check_same_layers(preset, vars(training) | vars(shape))
    settings = overridden(
        recipe.settings, vars(shape) | {"knowledge": shape.knowledge and shape.knowledge.value}
    )
    recipe = overridden(recipe, vars(shape) | {"settings": settings})
    training.check_folder()
    records = list(read_questions(file, reading.as_options()))
    questions = [question for question in records if question.tweet and question.answers]
    if not questions:
        raise TkrError(f"No record in {file} has a `question`, a `tweet` and an `answer`; give all three.")
    if len(questions) < len(records):
        note(f"Left out {counted(len(records) - len(questions), 'record')} lacking a tweet or answer.")
    _, questions = split_by_text(questions, lambda each: each.qid + each.question, sample)
    corpus = options.open_corpus(store) if topics else options.corpus_if_any(store)
    from tkr_search.training import reader
    from tkr_search.training.reader_examples import gather_examples
    from tkr_search.training.topic_examples import read_topic_questions, topic_examples

    of_topics = []
    if topics and corpus:
        of_topics = list(topic_examples(read_topic_questions(topics), corpus, recipe.settings.concepts_read))
    examples = gather_examples(questions, corpus, recipe, extractor, training.runtime)
    training.print_report(reader.train_reader(examples, training.output, recipe, training.runtime, of_topics))
