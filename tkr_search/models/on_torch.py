"""Running a network on torch, in batches of similar length, so that little of the work is padding."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import numpy
import torch
import transformers
from torch import Tensor

from tkr_search.models.hub import from_hub, load_tokenizer, longest_input
from tkr_search.models.inputs import Batch, Collate, Decode, Item, R, Reply, T, Tokenizer
from tkr_search.models.runtime import Runtime

_TOKENS_PER_BATCH = {"cpu": 1024, "cuda": 65536}
_LONGEST_INPUT = 512
_using_mps = threading.Lock()  # two threads on it abort the process


def as_tensors(batch: Mapping[str, Any], device: torch.device | str = "cpu") -> dict[str, Tensor]:
    return {name: torch.as_tensor(values, device=device) for name, values in batch.items()}


def map_in_batches(
    run: Callable[[list[T]], Sequence[R]],
    items: Sequence[T],
    length: Callable[[T], int],
    device: torch.device,
) -> list[R]:
    """Calls `run` on batches of items of similar length, and returns the results in the order of `items`.

    Batches halve whenever the device runs out of memory.
    """
    budget = _TOKENS_PER_BATCH.get(device.type, 8192)
    waiting = sorted(range(len(items)), key=lambda index: -length(items[index]))
    results: dict[int, R] = {}
    while waiting:
        batch = waiting[: max(1, budget // max(1, length(items[waiting[0]])))]
        try:
            with _using_mps if device.type == "mps" else nullcontext(), torch.inference_mode():
                results.update(zip(batch, run([items[index] for index in batch]), strict=True))
        except RuntimeError as error:
            # MPS raises a plain RuntimeError.
            is_out_of_memory = isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)
            if len(batch) == 1 or not is_out_of_memory:
                raise
            budget = len(batch) * length(items[batch[0]]) // 2
        else:
            waiting = waiting[len(batch) :]
    return [results[index] for index in range(len(items))]


class TorchModel:
    """Runs a network on the runtime's device. Called with a batch, it gives the arrays of its `infer`."""

    def __init__(self, network: Any, encoder_name: str, runtime: Runtime) -> None:
        self._accelerator = runtime.accelerator
        self.network = network.to(self._accelerator.device).eval()
        longest = longest_input(network.encoder.config, _LONGEST_INPUT)
        self.tokenizer = Tokenizer.from_transformers(load_tokenizer(encoder_name), longest)

    def __call__(self, batch: Batch) -> list[numpy.ndarray]:
        with self._accelerator.autocast():
            outputs = self.network.infer(as_tensors(batch, self._accelerator.device))
        return [each.float().cpu().numpy() for each in outputs]

    def map(self, run: Callable[[list[Item]], Sequence[R]], items: Sequence[Item]) -> list[R]:
        """Calls `run` on batches that suit the device, and gives its results in the order of `items`."""
        return map_in_batches(run, items, len, self._accelerator.device)

    def run(self, items: Sequence[Item], collate: Collate[Item], decode: Decode[Item, R]) -> list[R]:
        return self.map(lambda some: decode(self(collate(some)), some), items)


class TorchWriter:
    """Runs a sequence-to-sequence model on the runtime's device."""

    def __init__(self, name: str, longest_prompt: int, runtime: Runtime) -> None:
        self._device = runtime.device
        # T5 overflows in fp16.
        kind = torch.bfloat16 if runtime.accelerator.mixed_precision == "bf16" else torch.float32
        self._model = from_hub(transformers.AutoModelForSeq2SeqLM, name, dtype=kind).to(self._device).eval()
        self._stock_tokenizer = load_tokenizer(name)
        self.tokenizer = Tokenizer.from_transformers(self._stock_tokenizer, longest_prompt)

    def write(self, prompts: Sequence[str], replies: int, longest: int) -> list[list[Reply]]:
        def write_batch(some: list[list[int]]) -> list[list[Reply]]:
            batch = self.tokenizer.collate(some, some)
            batch.pop("token_type_ids", None)
            output = self._model.generate(
                **as_tensors(batch, self._device),
                max_new_tokens=longest,
                min_length=0,
                num_beams=max(2, replies),  # only a beam search scores whole replies
                num_return_sequences=replies,
                length_penalty=0.0,
                do_sample=False,
                output_scores=True,
                return_dict_in_generate=True,
            )
            texts = self._stock_tokenizer.batch_decode(output.sequences, skip_special_tokens=True)
            written = list(map(Reply, map(str.strip, texts), output.sequences_scores.exp().tolist()))
            return [written[first : first + replies] for first in range(0, len(written), replies)]

        ids = [each.ids for each in self.tokenizer.encode(prompts, self.tokenizer.facts.longest)]
        return map_in_batches(write_batch, ids, lambda each: replies * len(each), self._device)
