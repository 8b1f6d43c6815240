"""Fine-tuning an encoder on labelled posts."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy
import torch
import transformers
from torch import Tensor, nn

from tkr_search.classification.classifier import Classifier
from tkr_search.classification.labelled import Labelled
from tkr_search.evaluation.classification import accuracy, macro_f1
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.text.cleaning import clean
from tkr_search.models.hub import from_hub, load_config, load_tokenizer
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.weights import save_transformers_model
from tkr_search.training.loop import Batch, fit, fold_adapter, training_run
from tkr_search.training.schedule import Recipe, Schedule, split_by_text

RECIPE = Recipe(
    "google-bert/bert-base-uncased",
    Schedule(epochs=2, batch_size=16, learning_rate=3e-5),
    validation_share=0.1,
)


@dataclass
class _Input:
    token_ids: list[int]
    label: int

    def __len__(self) -> int:
        return len(self.token_ids)


class _Network(nn.Module):
    def __init__(self, encoder_name: str, labels: Sequence[str]) -> None:
        super().__init__()
        config = load_config(encoder_name)
        config.id2label, config.label2id = (
            dict(enumerate(labels)),
            {each: at for at, each in enumerate(labels)},
        )
        config.problem_type = "single_label_classification"
        options = {"config": config, "dtype": torch.float32, "ignore_mismatched_sizes": True}
        self.model = from_hub(transformers.AutoModelForSequenceClassification, encoder_name, **options)

    @property
    def encoder(self) -> Any:
        return self.model.base_model

    def forward(self, batch: Batch) -> Tensor:
        return self.model(**batch).loss


def split(examples: Sequence[Labelled], share: float) -> tuple[list[Labelled], list[Labelled]]:
    """The copies of a text stay on one side."""
    return split_by_text(examples, lambda example: clean(example.text).casefold(), share)


def train_classifier(
    examples: Sequence[Labelled], folder: Path, recipe: Recipe, runtime: Runtime = DEFAULT_RUNTIME
) -> dict[str, Any]:
    encoder, schedule = recipe.encoder, recipe.schedule
    labels = {label: at for at, label in enumerate(sorted({example.label for example in examples}))}
    if len(labels) < 2:
        raise TkrError("All posts have the same label; a classifier needs two or more. Check --label-column.")
    training, validation = split(examples, recipe.validation_share)
    with training_run(folder, schedule, runtime) as accelerator:
        network = _Network(encoder, list(labels))
        classifier = Classifier(network.model, load_tokenizer(encoder), runtime)
        rows = classifier.token_ids([example.text for example in training])
        inputs = [_Input(row, labels[example.label]) for row, example in zip(rows, training, strict=True)]

        def collate(some: list[_Input]) -> dict[str, numpy.ndarray]:
            wanted = numpy.array([each.label for each in some])
            return classifier.collate([each.token_ids for each in some]) | {"labels": wanted}

        steps = fit(
            network,
            inputs,
            collate,
            lambda net, batch: net(batch),
            schedule,
            folder,
            accelerator,
            (encoder, labels),
        )
        fold_adapter(network)
        said = [each.label for each in classifier.classify([example.text for example in validation])]
        true = [example.label for example in validation]
        report = {
            "examples": len(inputs),
            "labels": list(labels),
            "steps": steps,
            "validation_examples": len(true),
            "accuracy": accuracy(said, true) if true else None,
            "macro_f1": macro_f1(said, true) if true else None,
        }
        if accelerator.is_main_process:
            record = {"encoder": encoder, "schedule": asdict(schedule)} | report
            save_transformers_model(folder, "classifier", network.model, classifier.tokenizer, record)
    return report
