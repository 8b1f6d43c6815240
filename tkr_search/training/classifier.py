"""Fine-tunes an encoder on posts, or pairs of them, with a label or a number each."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any

import numpy
import torch
from torch import nn

from tkr_search.evaluation.label_scores import accuracy, macro_f1, pearson, spearman
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.text.cleanup import clean
from tkr_search.labelling.classifier import Classifier, Encoded, ScoredLabel
from tkr_search.labelling.labelled_posts import Labelled
from tkr_search.models.hub import load_tokenizer
from tkr_search.models.inputs import Batch
from tkr_search.models.networks import NewHead
from tkr_search.models.runtime import DEFAULT_RUNTIME, Runtime
from tkr_search.models.weights import save_transformers_model
from tkr_search.training.loop import fit, fold_adapter, network_loss, training_run
from tkr_search.training.recipes import Recipe, Schedule, split_by_text, warn_of_unseen_labels

RECIPE = Recipe(
    "google-bert/bert-base-uncased",
    Schedule(epochs=2, batch_size=16, learning_rate=3e-5),
    validation_share=0.1,
)


@dataclass
class _Input(Encoded):
    target: int | numpy.float32


class _Classes:
    """Labels that are names, of which a text has one."""

    def __init__(self, labels: Sequence[Any]) -> None:
        self.names = sorted(set(labels))
        self._numbers = {name: at for at, name in enumerate(self.names)}

    def target(self, label: Any) -> int:
        return self._numbers[label]

    def fitting(self, model: nn.Module) -> AbstractContextManager[None]:
        return nullcontext()

    def scores(self, said: Sequence[ScoredLabel], true: Sequence[Any]) -> dict[str, float | None]:
        warn_of_unseen_labels(true, self.names)
        chosen, wanted = [each.label.casefold() for each in said], [label.casefold() for label in true]
        return {each.__name__: each(chosen, wanted) if true else None for each in (accuracy, macro_f1)}


class _Amounts:
    """Labels that are numbers. They are learned standardised, so that one learning rate suits any unit."""

    def __init__(self, labels: Sequence[Any]) -> None:
        self.names = ["value"]
        self._mean, self._deviation = fmean(labels), pstdev(labels)

    def target(self, label: Any) -> numpy.float32:
        return numpy.float32((label - self._mean) / self._deviation)

    @contextmanager
    def fitting(self, model: nn.Module) -> Iterator[None]:
        """Resets the last layer before training, and scales it to the labels' unit afterwards.

        It may hold another unit at first. Once scaled, any program that loads the model gets this one.
        """
        *_, last = (
            each for each in model.modules() if isinstance(each, nn.Linear) and each.out_features == 1
        )
        if last.bias is None:
            raise TkrError("This encoder's head cannot predict a number; choose a BERT-like model.")
        last.reset_parameters()
        yield
        with torch.no_grad():
            last.weight.mul_(self._deviation)
            last.bias.mul_(self._deviation).add_(self._mean)

    def scores(self, said: Sequence[ScoredLabel], true: Sequence[Any]) -> dict[str, float | None]:
        return {each.__name__: each([one.score for one in said], true) for each in (pearson, spearman)}


def _split_key(example: Labelled) -> str:
    """A key that the copies of a text, or of a pair in either order, share."""
    texts = [example.text] if isinstance(example.text, str) else example.text
    return "\n".join(sorted(clean(text).casefold() for text in texts))


def split_labelled(examples: Sequence[Labelled], share: float) -> tuple[list[Labelled], list[Labelled]]:
    """Splits examples into training and validation, with the copies of a text on one side."""
    return split_by_text(examples, _split_key, share)


def train_classifier(
    examples: Sequence[Labelled],
    folder: Path,
    recipe: Recipe,
    runtime: Runtime = DEFAULT_RUNTIME,
    validation: Sequence[Labelled] | None = None,
) -> dict[str, Any]:
    """Trains a classifier, saves it in `folder`, and gives a report of the run.

    Without `validation`, a share of `examples` is held out.
    """
    encoder, schedule, labels = recipe.encoder, recipe.schedule, [example.label for example in examples]
    if len(set(labels)) < 2:
        raise TkrError("All posts have the same label; a classifier needs two or more. Check --label-column.")
    targets = _Classes(labels) if isinstance(labels[0], str) else _Amounts(labels)
    has_pairs = not isinstance(examples[0].text, str)
    if validation is None:
        examples, validation = split_labelled(examples, recipe.validation_share)
    elif isinstance(validation[0].text, str) == has_pairs:
        raise TkrError(
            "One of the two files has pairs of texts and the other does not; give both the same columns."
        )
    with training_run(folder, schedule, runtime) as accelerator:
        network = NewHead(encoder, "classifier", targets.names)
        classifier = Classifier(network.model, load_tokenizer(encoder), runtime)
        inputs = [_Input(classifier.encode(text).tokens, targets.target(label)) for text, label in examples]

        def collate(some: list[_Input]) -> Batch:
            return classifier.collate(some) | {"labels": numpy.array([each.target for each in some])}

        with targets.fitting(network.model):
            settings = (encoder, targets.names)
            steps = fit(network, inputs, collate, network_loss, schedule, folder, accelerator, settings)
        fold_adapter(network)
        said = classifier.classify([example.text for example in validation])
        report = {
            "examples": len(inputs),
            "labels": targets.names,
            "steps": steps,
            "validation_examples": len(validation),
            **targets.scores(said, [example.label for example in validation]),
        }
        if accelerator.is_main_process:
            record = {"encoder": encoder, "schedule": asdict(schedule)} | report
            save_transformers_model(
                folder, "classifier", network.model, classifier.tokenizer, record, {"pairs": has_pairs}
            )
    return report
