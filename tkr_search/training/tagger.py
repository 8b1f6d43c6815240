"""Fine-tunes an encoder to mark entities."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tkr_search.evaluation.label_scores import EntityScores, entity_scores
from tkr_search.labelling.tagged_texts import OUTSIDE, Tagged, encode_tags
from tkr_search.labelling.tagger import Tagger, Window
from tkr_search.models.hub import load_tokenizer
from tkr_search.models.inputs import Batch, padded
from tkr_search.models.networks import NewHead
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.weights import save_transformers_model
from tkr_search.training.loop import fit, fold_adapter, network_loss, training_run
from tkr_search.training.recipes import Recipe, Schedule, split_by_text, warn_of_unseen_labels

RECIPE = Recipe("google-bert/bert-base-uncased", Schedule(epochs=2, batch_size=16, learning_rate=1e-4))
_NO_TAG = -100  # which transformers' loss passes over


@dataclass
class _Input(Window):
    tags: list[int]  # one for each token


def _inputs(tagger: Tagger, examples: Sequence[Tagged], numbers: Mapping[str, int]) -> Iterator[_Input]:
    for example, layout in zip(examples, tagger.lay_out([each.text for each in examples]), strict=True):
        word_tags = iter(encode_tags(layout.words, example.entities))
        for window in layout.windows:
            tags = [_NO_TAG] * len(window)
            for token in window.openings:
                tags[token] = numbers[next(word_tags)]
            yield _Input(window.token_ids, window.openings, tags)


def _scores(tagger: Tagger, validation: Sequence[Tagged]) -> dict[str, Any]:
    true = [each.entities for each in validation]
    counts = {"validation_examples": len(true), "validation_entities": sum(map(len, true))}
    if not any(true):
        return counts | dict.fromkeys(EntityScores._fields)
    said = tagger.tag([each.text for each in validation])
    folded = ([[(e.label.casefold(), e.start, e.end) for e in own] for own in side] for side in (said, true))
    return counts | entity_scores(*folded)._asdict()


def train_tagger(
    examples: Sequence[Tagged],
    folder: Path,
    recipe: Recipe,
    runtime: Runtime = DEFAULT_RUNTIME,
    validation: Sequence[Tagged] | None = None,
) -> dict[str, Any]:
    """Trains a tagger, saves it in `folder`, and gives a report of the run.

    Without `validation`, a share of `examples` is held out.
    """
    encoder, schedule = recipe.encoder, recipe.schedule
    labels = sorted({entity.label for example in examples for entity in example.entities})
    tags = [OUTSIDE, *(f"{place}-{label}" for label in labels for place in "BI")]
    if validation is None:
        examples, validation = split_by_text(examples, lambda each: each.text, recipe.validation_share)
    warn_of_unseen_labels((entity.label for each in validation for entity in each.entities), labels)
    with training_run(folder, schedule, runtime) as accelerator:
        network = NewHead(encoder, "tagger", tags)
        tagger = Tagger(network.model, load_tokenizer(encoder), runtime)
        inputs = list(_inputs(tagger, examples, network.model.config.label2id))

        def collate(some: list[_Input]) -> Batch:
            return tagger.collate(some) | {"labels": padded([each.tags for each in some], _NO_TAG)}

        steps = fit(network, inputs, collate, network_loss, schedule, folder, accelerator, (encoder, tags))
        fold_adapter(network)
        report = {"examples": len(examples), "labels": labels, "steps": steps} | _scores(tagger, validation)
        if accelerator.is_main_process:
            record = {"encoder": encoder, "schedule": asdict(schedule)} | report
            save_transformers_model(folder, "tagger", network.model, load_tokenizer(encoder), record)
    return report
