"""Trains the hashtag extractor on posts with the phrases that their authors made hashtags."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import regex

from tkr_search.indexing.files import ReadOptions, read_lines
from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.post import Post
from tkr_search.indexing.text.cleanup import clean, fold
from tkr_search.indexing.text.hashtags import GLUED_HASHTAGS, find_hashtags
from tkr_search.indexing.text.language import is_english
from tkr_search.indexing.text.segmentation import segment
from tkr_search.indexing.text.signature import without_signature
from tkr_search.knowledge.extractor import WORD, HashtagExtractor, PhrasePrior, extractor_input, phrase_words
from tkr_search.models import spans
from tkr_search.models.networks import ExtractorNetwork, span_loss
from tkr_search.models.on_torch import TorchModel
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.weights import save_model
from tkr_search.training.loop import fit, training_run
from tkr_search.training.recipes import Recipe, Schedule, split_by_text

_CLOSING_HASHTAGS = regex.compile(r"(?r)(?:\s*[#＃]\w+)+\W*\Z")
RECIPE = Recipe(
    "sentence-transformers/all-MiniLM-L6-v2",
    Schedule(epochs=3, batch_size=32, learning_rate=1.5e-3, lora_rank=64),
    validation_share=0.05,
)


class PhraseExample(NamedTuple):
    post: str
    phrases: tuple[str, ...]


def from_hashtagged_post(text: str) -> PhraseExample | None:
    """A post as if written without hashtags, with their phrases to find. None if it has none of them.

    Hashtags within a sentence become words, and those after it are removed.
    """
    text = without_signature(clean(text))
    body = GLUED_HASHTAGS.sub(
        lambda run: " ".join(word for tag in run.captures("tag") for word in segment(tag)),
        _CLOSING_HASHTAGS.sub("", text),
    )
    spaced = f" {' '.join(regex.findall(r'[[:alnum:]]+', body.lower()))} "
    phrases = (" ".join(segment(tag)).lower() for tag in find_hashtags(text))
    present = tuple(dict.fromkeys(phrase for phrase in phrases if f" {phrase} " in spaced))
    return PhraseExample(body, present) if present else None


def _phrase_rows(path: Path, options: ReadOptions) -> list[PhraseExample] | None:
    """A file's examples, if most of its lines are a post, a tab, and a phrase from that post."""
    if not path.is_file() or not {".tsv", ".txt", ".tab"} & {suffix.lower() for suffix in path.suffixes}:
        return None
    rows = [line.rstrip().rpartition("\t") for line in read_lines(path, options)]
    examples = [PhraseExample(post, (phrase,)) for post, _, phrase in rows if phrase.lower() in post.lower()]
    return examples if len(examples) > len(rows) / 2 else None


def read_phrase_examples(paths: Iterable[Path], options: ReadOptions) -> Iterator[PhraseExample]:
    """The examples in files of posts with phrases, or of English posts with hashtags."""
    for path in paths:
        if rows := _phrase_rows(path, options):
            yield from rows
            continue
        posts = (post for post in read_posts([path], options) if isinstance(post, Post) and "#" in post.text)
        examples = (
            from_hashtagged_post(post.text) for post in posts if is_english(clean(post.text), post.lang)
        )
        yield from dict.fromkeys(filter(None, examples))


def _learn_prior(examples: Sequence[PhraseExample]) -> PhrasePrior:
    posts = (phrase_words(extractor_input(example.post)) for example in examples)
    return PhrasePrior.learn(
        posts, (phrase_words(phrase) for example in examples for phrase in example.phrases)
    )


def _occurrences(text: str, phrases: Sequence[str]) -> list[spans.Span]:
    matches = list(WORD.finditer(text))
    words = tuple(fold(match[0]) for match in matches)
    return [
        spans.Span(matches[index].start(), matches[index + len(wanted) - 1].end(), 1.0)
        for wanted in filter(None, map(phrase_words, phrases))
        for index in range(len(words))
        if words[index : index + len(wanted)] == wanted
    ]


def exact_matches(extractor: HashtagExtractor, examples: Sequence[PhraseExample]) -> list[bool]:
    """Whether the extractor finds each example's phrase. Letter case and punctuation do not count."""
    inferred = extractor.infer([example.post for example in examples])
    return [
        found is not None and phrase_words(found) in map(phrase_words, example.phrases)
        for example, found in zip(examples, inferred, strict=True)
    ]


def train_extractor(
    examples: Sequence[PhraseExample], folder: Path, recipe: Recipe, runtime: Runtime = DEFAULT_RUNTIME
) -> dict[str, Any]:
    """Trains an extractor, saves it in `folder`, and gives a report of the run."""
    encoder, schedule = recipe.encoder, recipe.schedule
    training, validation = split_by_text(examples, lambda example: example.post, recipe.validation_share)
    with training_run(folder, schedule, runtime) as accelerator:
        model = TorchModel(ExtractorNetwork(encoder), encoder, runtime)
        extractor = HashtagExtractor(model, _learn_prior(training))
        texts = [extractor_input(example.post) for example in training]
        windows = [
            window
            for window, text, example in zip(extractor.windows(texts), texts, training, strict=True)
            if window.aim_at(_occurrences(text, example.phrases))
        ]
        steps = fit(
            model.network,
            windows,
            lambda some: spans.collate(some, model.tokenizer),
            lambda network, batch: span_loss(network(batch), batch),
            schedule,
            folder,
            accelerator,
            settings=encoder,
        )
        matches = exact_matches(extractor, validation)
        report = {
            "examples": len(windows),
            "steps": steps,
            "validation_examples": len(matches),
            "exact_match": 100 * sum(matches) / len(matches) if matches else None,
        }
        if accelerator.is_main_process:
            extractor.prior.save(folder)
            save_model(folder, "extractor", model.network, encoder, {}, asdict(schedule) | report)
    return report
