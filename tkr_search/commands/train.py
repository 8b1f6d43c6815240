"""The commands that train a model."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from tkr_search.commands import options
from tkr_search.commands.output import note, out, plain, print_json, table, without_skips
from tkr_search.indexing.errors import TkrError
from tkr_search.wording import counted

if TYPE_CHECKING:
    from tkr_search.models.runtime import Runtime
    from tkr_search.training.recipes import Recipe

T = TypeVar("T")
AnyRecipe = TypeVar("AnyRecipe", bound="Recipe")
_PANEL = "Training"
ReaderPreset = StrEnum("ReaderPreset", ["default", "paper"])
PretrainingPreset = StrEnum("PretrainingPreset", ["v1", "v2"])
KnowledgeMode = StrEnum("KnowledgeMode", ["fusion", "concat", "none"])
_LAYER_OPTIONS = (
    "encoder",
    "lora_rank",
    "knowledge",
    "self_attention",
    "lstm",
    "contextual_concepts",
    "concept_answers",
)


def _option(explanation: str, **checks: Any) -> Any:
    return typer.Option(help=explanation, rich_help_panel=_PANEL, show_default=False, **checks)


_ValidationFile = Annotated[
    Path | None, _option("Score on this file, and hold out none of the other.", metavar="FILE")
]


def _model_folder(typed: str) -> Path:
    """Expands ~, and refuses what would silently mean the working folder, such as an unset variable."""
    folder = os.path.expanduser(typed)  # noqa: PTH111
    if not folder.strip() or folder.startswith("~"):
        raise typer.BadParameter(f"{typed!r} names no folder.")
    return Path(folder)


def _overridden(defaults: T, given: Mapping[str, Any]) -> T:
    """A copy of a dataclass, in which the fields that `given` has a value for are replaced."""
    names = vars(defaults).keys() & given.keys()
    return replace(defaults, **{name: given[name] for name in names if given[name] is not None})  # type: ignore[type-var]


@dataclass(frozen=True)
class TrainingOptions:
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="DIR", parser=_model_folder, help="Where to save; a killed run resumes."
        ),
    ]
    overwrite: options.Overwrite = False
    encoder: Annotated[str | None, _option("The model to start from: a name on the hub, or a folder.")] = None
    epochs: Annotated[float | None, _option("Passes over the data.", min=0.001)] = None
    max_steps: Annotated[int | None, _option("Train for this many steps, instead of --epochs.", min=1)] = None
    batch_size: Annotated[int | None, _option("Examples in a batch.", min=1)] = None
    accumulation: Annotated[int | None, _option("Batches in a step.", min=1)] = None
    learning_rate: Annotated[float | None, _option("The peak learning rate.", min=0)] = None
    seed: Annotated[
        int | None, _option("Seeds the order of examples, dropout and new weights.", min=0, max=2**32 - 1)
    ] = None
    checkpoint_every: Annotated[int | None, _option("Steps between checkpoints.", min=1)] = None
    validation_share: Annotated[float | None, _option("The share of texts held out.", min=0, max=0.9)] = None
    device: options.DeviceOption = options.Device.auto
    as_json: options.Json = False

    @property
    def runtime(self) -> "Runtime":
        from tkr_search.models.runtime import Runtime

        return Runtime(self.device)

    def applied_to(self, recipe: AnyRecipe) -> AnyRecipe:
        """The recipe, with the options that were given in place of its defaults."""
        schedule = _overridden(recipe.schedule, vars(self))
        # A rate that suits an adapter would wreck a whole encoder, and the reverse would teach too little.
        if self.learning_rate is None and bool(schedule.lora_rank) != bool(recipe.schedule.lora_rank):
            schedule = replace(schedule, learning_rate=4e-4 if schedule.lora_rank else 3e-5)
        return _overridden(recipe, vars(self) | {"schedule": schedule})

    def check_folder(self) -> None:
        if not self.overwrite and any((self.output / name).exists() for name in ("tkr.json", "config.json")):
            raise TkrError(
                f"{self.output} holds a model already; name another folder, or replace it with --overwrite."
            )

    def print_report(self, report: dict[str, Any]) -> None:
        if not self.runtime.accelerator.is_main_process:
            return
        if self.as_json:
            print_json(report)
            return
        rows = table("", "value", numbers=("value",))
        rows.show_header = False
        for name, value in report.items():
            if isinstance(value, int | float):
                rows.add_row(
                    name.replace("_", " "), f"{value:,.1f}" if isinstance(value, float) else f"{value:,}"
                )
        out.print(rows)
        if labels := report.get("labels"):
            out.print(plain(f"Labels: {shorten(', '.join(labels), 200, placeholder=' …')}"))
        out.print(plain(f"Saved in {self.output}."))


@dataclass(frozen=True)
class AdapterOptions(TrainingOptions):
    lora_rank: Annotated[
        int | None, _option("The rank of a LoRA adapter; 0 trains the whole encoder.", min=0)
    ] = None


def _reader_option(explanation: str, *names: str, **checks: Any) -> Any:
    return typer.Option(*names, help=explanation, rich_help_panel="The reader", show_default=False, **checks)


@dataclass(frozen=True)
class ReaderOptions:
    knowledge: Annotated[
        KnowledgeMode | None, _reader_option("concat is Knowledge Concat; none is BERT Extraction.")
    ] = None
    k: Annotated[int | None, _reader_option("Concepts to read.", "-k", min=1, max=64)] = None
    span_threshold: Annotated[
        float | None, _reader_option("The least F1 of a span to learn.", min=0, max=1)
    ] = None
    score_scaling: Annotated[bool | None, _reader_option("Weigh each concept by its score (Eq. 9).")] = None
    self_attention: Annotated[bool | None, _reader_option("Let concepts attend to each other (Eq. 8).")] = (
        None
    )
    word_aggregation: Annotated[bool | None, _reader_option("Average a concept's words (Eq. 7).")] = None
    lstm: Annotated[bool | None, _reader_option("Mix by an LSTM (Eq. 11), or a dense layer.")] = None
    contextual_concepts: Annotated[
        bool | None, _reader_option("Encode concepts (Eq. 6), or only embed their words.")
    ] = None
    wording: Annotated[bool | None, _reader_option("Read and say hashtags and handles as words.")] = None
    concept_answers: Annotated[bool | None, _reader_option("Learn which concept answers.")] = None
    hidden_share: Annotated[
        float | None, _reader_option("The share of short answers also taken out of their post.", min=0, max=1)
    ] = None
    decoy_share: Annotated[
        float | None,
        _reader_option("The share of questions also put to a post without the answer.", min=0, max=1),
    ] = None


def _check_same_layers(preset: ReaderPreset, given: dict[str, Any]) -> None:
    changed = [name for name in _LAYER_OPTIONS if given[name] is not None]
    if preset != ReaderPreset.default:
        changed.append("preset")
    if changed:
        option = changed[0].replace("_", "-")
        raise TkrError(f"--start-from keeps that reader's layers; leave out --{option}, or train anew.")


def train_reader(
    file: Annotated[Path, typer.Argument(help="Records with `question`, `tweet` and `answer`.")],
    *,
    store: options.StoreOption = None,
    preset: Annotated[
        ReaderPreset, typer.Option(help="The settings that other options change.")
    ] = ReaderPreset.default,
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
    training: AdapterOptions,
    extractor: options.ExtractorOption = None,
    reading: options.RecordFiles,
) -> None:
    """Train a reader on questions with answers, and on the store's topic knowledge."""
    from tkr_search.answering.questions import read_questions
    from tkr_search.training.recipes import READER_PRESETS, saved_recipe, split_by_text

    recipe = training.applied_to(saved_recipe(start_from) if start_from else READER_PRESETS[preset])
    if start_from:
        _check_same_layers(preset, vars(training) | vars(shape))
    settings = _overridden(
        recipe.settings, vars(shape) | {"knowledge": shape.knowledge and shape.knowledge.value}
    )
    recipe = _overridden(recipe, vars(shape) | {"settings": settings})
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
    from tkr_search.training.reader_examples import gather_examples, read_topic_questions, topic_examples

    topical = []
    if topics and corpus:
        topical = list(topic_examples(read_topic_questions(topics), corpus, recipe.settings.concepts_read))
    examples = gather_examples(questions, corpus, recipe, extractor, training.runtime)
    training.print_report(reader.train_reader(examples, training.output, recipe, training.runtime, topical))


def train_extractor(
    files: Annotated[list[Path], typer.Argument(help="Lines of post, tab, phrase; or posts with hashtags.")],
    *,
    training: AdapterOptions,
    reading: options.RecordFiles,
) -> None:
    """Train the model that finds the topic of a post without a hashtag."""
    from tkr_search.training.extractor import read_phrase_examples

    training.check_folder()
    examples = list(read_phrase_examples(files, reading.as_options()))
    from tkr_search.training import extractor

    recipe = training.applied_to(extractor.RECIPE)
    training.print_report(extractor.train_extractor(examples, training.output, recipe, training.runtime))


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
    validation: _ValidationFile = None,
    training: AdapterOptions,
    reading: options.RecordFiles,
) -> None:
    """Train a model that labels posts, for `tkr classify`."""
    from tkr_search.labelling.labelled_posts import read_labelled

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


def train_tagger(
    file: Annotated[Path, typer.Argument(help="A CoNLL file, or JSON with each text's entities as spans.")],
    *,
    validation: _ValidationFile = None,
    training: AdapterOptions,
    reading: options.RecordFiles,
) -> None:
    """Train a model that marks entities in posts, for `tkr tag`."""
    from tkr_search.labelling.tagged_texts import read_tagged

    training.check_folder()
    examples = read_tagged(file, reading.as_options())
    held_out = read_tagged(validation, reading.as_options()) if validation else None
    from tkr_search.training import tagger

    recipe = training.applied_to(tagger.RECIPE)
    training.print_report(tagger.train_tagger(examples, training.output, recipe, training.runtime, held_out))


def pretrain(
    files: Annotated[
        list[str] | None, typer.Argument(help="Files of posts; without any, the store's.", show_default=False)
    ] = None,
    *,
    store: options.StoreOption = None,
    preset: Annotated[
        PretrainingPreset, typer.Option(help="v1 is BERT; v2 is ALBERT with new words.")
    ] = PretrainingPreset.v1,
    vocabulary: Annotated[
        str | None, typer.Option(metavar="FILE|NAME", help="Add the words of this file or tokenizer.")
    ] = None,
    new_words: Annotated[
        int | None, typer.Option(min=0, max=100_000, help="Add so many of the posts' common words.")
    ] = None,
    all_languages: Annotated[bool, typer.Option("--all-languages", help="Keep more than English.")] = False,
    training: TrainingOptions,
    reading: options.PostFiles,
) -> None:
    """Adapt an encoder to your posts, for use wherever --encoder is taken."""
    from tkr_search.indexing.formats import read_posts
    from tkr_search.training.pretraining import DistinctTexts
    from tkr_search.training.recipes import PRETRAINING_PRESETS

    if vocabulary and new_words is not None:
        raise typer.BadParameter("give either --vocabulary or --new-words.")
    recipe = _overridden(
        training.applied_to(PRETRAINING_PRESETS[preset]), {"vocabulary": vocabulary, "new_words": new_words}
    )
    training.check_folder()
    posts = without_skips(read_posts(files, reading.as_options())) if files else options.open_corpus(store)
    texts = DistinctTexts(posts, recipe.validation_share, all_languages)
    from tkr_search.training import pretraining

    training.print_report(pretraining.pretrain(texts, training.output, recipe, training.runtime))
