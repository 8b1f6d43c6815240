"""Training the hashtag extractor."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tkr_search.indexing.text.cleaning import fold
from tkr_search.knowledge.extractor import (
    WORD,
    HashtagExtractor,
    extractor_input,
    phrase_words,
)
from tkr_search.knowledge.phrase_prior import PhrasePrior
from tkr_search.models import spans
from tkr_search.models.on_torch import TorchModel
from tkr_search.models.pointer import ExtractorNetwork, span_loss
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.weights import save_model
from tkr_search.training.loop import fit, training_run
from tkr_search.training.phrases import PhraseExample
from tkr_search.training.schedule import Recipe, Schedule, split_by_text

RECIPE = Recipe(
    "sentence-transformers/all-MiniLM-L6-v2",
    Schedule(epochs=3, batch_size=32, learning_rate=1.5e-3, lora_rank=64),
    validation_share=0.05,
)


def learn_prior(examples: Sequence[PhraseExample]) -> PhrasePrior:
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
    """The same words in the same order; letter case and punctuation do not count."""
    inferred = extractor.infer([example.post for example in examples])
    return [
        found is not None and phrase_words(found) in map(phrase_words, example.phrases)
        for example, found in zip(examples, inferred, strict=True)
    ]


def train_extractor(
    examples: Sequence[PhraseExample], folder: Path, recipe: Recipe, runtime: Runtime = DEFAULT_RUNTIME
) -> dict[str, Any]:
    encoder, schedule = recipe.encoder, recipe.schedule
    training, validation = split_by_text(examples, lambda example: example.post, recipe.validation_share)
    with training_run(folder, schedule, runtime) as accelerator:
        model = TorchModel(ExtractorNetwork(encoder), encoder, runtime)
        extractor = HashtagExtractor(model, learn_prior(training))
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
