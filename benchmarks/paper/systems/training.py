"""Training a system on the shared loop, with our reader's inputs, and answering with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from benchmarks.paper.systems.generators import LONGEST_ANSWER
from tkr_search.models.hub import load_tokenizer
from tkr_search.models.inputs import padded
from tkr_search.models.networks import span_loss
from tkr_search.models.on_torch import TorchModel
from tkr_search.models.runtime import DEFAULT_RUNTIME
from tkr_search.reader.extractive import ExtractiveReader
from tkr_search.reader.inputs import InputBuilder, ReaderInput
from tkr_search.reader.protocol import Query
from tkr_search.training.loop import Batch, fit, network_loss, training_run
from tkr_search.training.reader import labelled_inputs
from tkr_search.training.reader_examples import ReaderExample
from tkr_search.training.recipes import ReaderRecipe

System = Callable[[str], nn.Module]  # from an encoder's name


def _pointing_loss(network: nn.Module, batch: Batch) -> Tensor:
    return span_loss(network(batch), batch)


def answer_with_spans(
    system: System,
    examples: Sequence[ReaderExample],
    asked: Sequence[Query],
    recipe: ReaderRecipe,
    folder: Path,
) -> list[str]:
    """Trains a system on the spans that our reader learns, and gives its answers."""
    with training_run(folder, recipe.schedule, DEFAULT_RUNTIME) as accelerator:
        model = TorchModel(system(recipe.encoder), recipe.encoder, DEFAULT_RUNTIME)
        reader = ExtractiveReader(model, replace(recipe.settings, knowledge="none"))
        inputs = labelled_inputs(reader, examples, recipe)
        fit(
            model.network, inputs, reader.inputs.collate, _pointing_loss, recipe.schedule, folder, accelerator
        )
        return [reading.answer for reading in reader.read(asked)]


@dataclass
class _Example:
    input: ReaderInput
    answer: list[int]

    def __len__(self) -> int:
        return len(self.input)


def _first_windows(builder: InputBuilder, queries: Sequence[Query]) -> list[ReaderInput]:
    first = {each.query: each for each in reversed(builder.build(queries)[1])}
    return [first[at] for at in range(len(queries))]


def _spelled(tokenizer: Any, said: list[int], post: str) -> str:
    """The tokens' text, as the post spells it if it can: decoding would put spaces into O'Neill."""
    ids = list(takewhile(lambda token: token != tokenizer.sep_token_id, said))
    pieces = tokenizer(post, add_special_tokens=False, return_offsets_mapping=True)
    for at, (start, _) in enumerate(pieces.offset_mapping):
        if ids and pieces.input_ids[at : at + len(ids)] == ids:
            return post[start : pieces.offset_mapping[at + len(ids) - 1][1]]
    return tokenizer.decode(ids, skip_special_tokens=True)


def answer_with_text(
    system: System,
    examples: Sequence[ReaderExample],
    asked: Sequence[Query],
    recipe: ReaderRecipe,
    folder: Path,
) -> list[str]:
    """Trains a system to write each answer, be it a span of the tweet or not, and gives its answers."""
    with training_run(folder, recipe.schedule, DEFAULT_RUNTIME) as accelerator:
        model = TorchModel(system(recipe.encoder), recipe.encoder, DEFAULT_RUNTIME)
        builder = InputBuilder(model.tokenizer, replace(recipe.settings, knowledge="none"))
        answers = model.tokenizer.encode([each.answers[0] for each in examples], LONGEST_ANSWER + 1)
        windows = _first_windows(builder, [each.query for each in examples])
        inputs = [_Example(window, answer.ids[1:]) for window, answer in zip(windows, answers, strict=True)]

        def collate(some: list[_Example]) -> dict[str, Any]:
            wanted = padded([each.answer for each in some], -1)
            return builder.collate([each.input for each in some]) | {"answers": wanted}

        fit(model.network, inputs, collate, network_loss, recipe.schedule, folder, accelerator)
        said = model.map(
            lambda some: model(builder.collate(some))[0].astype(int).tolist(), _first_windows(builder, asked)
        )
    tokenizer = load_tokenizer(recipe.encoder)
    return [_spelled(tokenizer, ids, query.post) for ids, query in zip(said, asked, strict=True)]
