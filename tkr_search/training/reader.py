"""Trains the reader: its target spans, its loss, and the calibration of its scores."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn

from tkr_search.evaluation.metrics import bleu_1
from tkr_search.models import spans
from tkr_search.models.networks import span_loss
from tkr_search.models.on_torch import TorchModel
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.saved import open_saved, reader_folder
from tkr_search.models.weights import save_model
from tkr_search.reader.decoding import logit
from tkr_search.reader.extractive import ExtractiveReader
from tkr_search.reader.inputs import ReaderInput
from tkr_search.reader.network import ReaderNetwork, concept_choice
from tkr_search.reader.overlap import f1
from tkr_search.reader.passage import Passage
from tkr_search.reader.settings import ReaderSettings
from tkr_search.reader.span_labels import overlapping_spans
from tkr_search.reader.wording import wordings
from tkr_search.training.loop import Batch, fit, training_run
from tkr_search.training.reader_examples import ReaderExample, with_hidden_answers
from tkr_search.training.recipes import ReaderRecipe, split_by_text

_FEWEST_FOR_CALIBRATION = 100
_WEIGHT_OF_CONCEPTS = 0.5


def _targets(example: ReaderExample, passage: Passage, recipe: ReaderRecipe) -> list[spans.Span]:
    said = partial(wordings, example.query.post, passage)
    found = overlapping_spans(passage.text, passage.words, example.answers, said)
    if not found or found[0][2] < recipe.span_threshold:
        return []
    best = found[0][2]
    near_best = [span for span in found if span[2] >= 0.8 * best] if recipe.near_best_spans else found[:1]
    return [spans.Span(start, end, (score / best) ** 10) for start, end, score in near_best]


def labelled_inputs(
    reader: ExtractiveReader, examples: Sequence[ReaderExample], recipe: ReaderRecipe
) -> list[ReaderInput]:
    """The windows to learn from, with their targets. An example is left out if its post should hold the
    answer, and no span comes near it."""
    decoys = [ReaderExample(each.decoy, each.answers, in_post=False) for each in examples if each.decoy]
    examples = [*examples, *decoys]
    passages, inputs = reader.inputs.build([example.query for example in examples])
    targets = [
        _targets(example, passage, recipe) if example.in_post else []
        for example, passage in zip(examples, passages, strict=True)
    ]
    found = {each.query for each in inputs if each.window.aim_at(targets[each.query])}
    for each in inputs if recipe.settings.concept_answers else ():
        concepts, answers = examples[each.query].query.concepts, examples[each.query].answers
        each.answering_concepts = [
            at for at, (concept, _) in enumerate(concepts) if f1(concept, answers) == 1
        ]
    return [each for each in inputs if found and (each.query in found or not examples[each.query].in_post)]


def _loss(network: nn.Module, batch: Batch) -> Tensor:
    """The loss of the span, or of there being none, plus that of the concept where one is the answer."""
    pointed, attention = network(batch)
    loss, targets = span_loss(pointed, batch), batch["concept_targets"]
    if not (has_one := targets.any(dim=1)).any():
        return loss
    chosen = concept_choice(attention, batch).masked_fill(~targets, spans.IMPOSSIBLE).logsumexp(dim=1)
    return loss - _WEIGHT_OF_CONCEPTS * chosen[has_one].sum() / len(targets)


def fit_calibration(scores: Sequence[float], overlaps: Sequence[float]) -> tuple[float, float]:
    """Platt scaling: the line on the scores' logits that best predicts the answers' F1."""
    logits, wanted = torch.tensor(list(map(logit, scores))), torch.tensor(overlaps)
    line = torch.tensor([1.0, 0.0], requires_grad=True)
    optimizer = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = torch.nn.functional.binary_cross_entropy_with_logits(line[0] * logits + line[1], wanted)
        value.backward()
        return value

    optimizer.step(loss)
    return round(line[0].item(), 4), round(line[1].item(), 4)


def train_reader(
    examples: Sequence[ReaderExample],
    folder: Path,
    recipe: ReaderRecipe,
    runtime: Runtime = DEFAULT_RUNTIME,
    topic_examples: Sequence[ReaderExample] = (),
) -> dict[str, Any]:
    """Trains a reader, saves it in `folder`, and gives a report of the run.

    A share of `examples` is held out. All `topic_examples` are learned, as they are.
    """
    training, validation = split_by_text(
        examples, lambda example: example.query.post, recipe.validation_share
    )
    settings = recipe.settings
    varied = with_hidden_answers(training, recipe.hidden_share) if recipe.hidden_share else training
    with training_run(folder, recipe.schedule, runtime) as accelerator:
        network = ReaderNetwork(recipe.encoder, replace(settings, calibration=ReaderSettings.calibration))
        reader = ExtractiveReader(TorchModel(network, recipe.encoder, runtime), network.settings)
        inputs = labelled_inputs(reader, [*varied, *topic_examples], recipe)
        steps = fit(
            network,
            inputs,
            reader.inputs.collate,
            _loss,
            recipe.schedule,
            folder,
            accelerator,
            settings=(recipe.encoder, settings, *filter(None, [recipe.start_from])),
            start=open_saved(reader_folder(recipe.start_from), "reader") if recipe.start_from else None,
        )
        answered = list(zip(reader.read([example.query for example in validation]), validation, strict=True))
        overlaps = [f1(reading.answer, example.answers) for reading, example in answered]
        if len(answered) >= _FEWEST_FOR_CALIBRATION:
            settings = replace(
                settings, calibration=fit_calibration([r.score for r, _ in answered], overlaps)
            )
        report = {
            "questions": len(training),
            "windows": len(inputs),
            "steps": steps,
            "validation_questions": len(answered),
            "bleu_1": 100 * fmean(bleu_1(r.answer, e.answers) for r, e in answered) if answered else None,
            "f1": 100 * fmean(overlaps) if answered else None,
        }
        if accelerator.is_main_process:
            record = {
                name: value for name, value in asdict(recipe).items() if name not in ("settings", "encoder")
            }
            save_model(
                folder,
                "reader",
                network,
                recipe.encoder,
                asdict(settings),
                record | report,
            )
    return report
