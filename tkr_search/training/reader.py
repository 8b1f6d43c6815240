"""Training the reader."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from tkr_search.evaluation.metrics import bleu_1
from tkr_search.indexing.text.signature import find_signature, without_signature
from tkr_search.models import spans
from tkr_search.models.hub import load_tokenizer
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.saved import open_saved, reader_folder, save_model
from tkr_search.reader.decoding import logit
from tkr_search.reader.extractive import ExtractiveReader
from tkr_search.reader.inputs import ReaderInput
from tkr_search.reader.network import ReaderNetwork
from tkr_search.reader.overlap import f1
from tkr_search.reader.passage import Passage
from tkr_search.reader.settings import ReaderSettings
from tkr_search.reader.span_labels import overlapping_spans
from tkr_search.reader.wording import wordings
from tkr_search.training.loop import fit, training_run
from tkr_search.training.reader_recipes import ReaderExample, ReaderRecipe
from tkr_search.training.schedule import split_by_text

_FEWEST_FOR_CALIBRATION = 100


def _targets(example: ReaderExample, passage: Passage, recipe: ReaderRecipe) -> list[spans.Span]:
    said = partial(wordings, example.query.post, passage)
    found = overlapping_spans(passage.text, passage.words, example.answers, said)
    if not found or found[0][2] < recipe.span_threshold:
        return []
    best = found[0][2]
    near_best = [span for span in found if span[2] >= 0.8 * best] if recipe.near_best_spans else found[:1]
    return [spans.Span(start, end, (score / best) ** 10) for start, end, score in near_best]


def _like_its_decoy(example: ReaderExample) -> ReaderExample:
    """Else the lack of an embedded tweet's author line would give the decoy away."""
    post = example.query.post
    if not example.decoy or find_signature(example.decoy.post) or not (signature := find_signature(post)):
        return example
    if f1(post[signature.start :], example.answers):
        return example
    return example._replace(query=example.query._replace(post=without_signature(post)))


def labelled_inputs(
    reader: ExtractiveReader, examples: Sequence[ReaderExample], recipe: ReaderRecipe
) -> list[ReaderInput]:
    examples = list(map(_like_its_decoy, examples))
    passages, inputs = reader.inputs.build([example.query for example in examples])
    targets = [
        _targets(example, passage, recipe) for example, passage in zip(examples, passages, strict=True)
    ]
    found = {each.query for each in inputs if each.window.aim_at(targets[each.query])}
    positives = [each for each in inputs if each.query in found]
    decoys = [example.decoy for example in examples if example.decoy]
    _, negatives = reader.inputs.build(decoys if positives else [])
    for each in negatives:
        each.window.aim_at([])
    return positives + negatives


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
    examples: Sequence[ReaderExample], folder: Path, recipe: ReaderRecipe, runtime: Runtime = DEFAULT_RUNTIME
) -> dict[str, Any]:
    training, validation = split_by_text(
        examples, lambda example: example.query.post, recipe.validation_share
    )
    settings = recipe.settings
    with training_run(folder, recipe.schedule, runtime) as accelerator:
        reader = ExtractiveReader(
            ReaderNetwork(recipe.encoder, replace(settings, calibration=ReaderSettings.calibration)),
            load_tokenizer(recipe.encoder),
            runtime,
        )
        inputs = labelled_inputs(reader, training, recipe)
        steps = fit(
            reader.network,
            inputs,
            reader.inputs.collate,
            lambda network, batch: spans.span_loss(network(batch).log_probabilities, batch),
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
                reader.network,
                reader.tokenizer,
                recipe.encoder,
                asdict(settings),
                record | report,
            )
    return report
