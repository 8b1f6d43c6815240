"""Running a converted model on a CPU: its encoder in 8 bits under CTranslate2, and its head in NumPy."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Generic

import ctranslate2
import numpy
import safetensors.numpy
from numpy import ndarray
from threadpoolctl import ThreadpoolController

from tkr_search.indexing.cores import usable_cores
from tkr_search.models.inputs import Batch, Collate, Decode, Item, R, T, Tokenizer

HEAD_WEIGHTS, WORD_VECTORS = "head.safetensors", "word_vectors"
_WIDTH_STEP = 8
_TOKENS_PER_BATCH = 512
_thread_pools = cache(ThreadpoolController)

# From the model, one text's states [tokens, width] and its inputs, to what the network's `infer` gives for
# that text. No array has a batch axis.
Head = Callable[["Int8Model", ndarray, Batch], Sequence[ndarray]]


def thread_count() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else usable_cores()


class PerProcess(Generic[T]):
    """A CTranslate2 model that each process loads for itself, since a fork inherits no threads."""

    def __init__(self, load: Callable[[], T]) -> None:
        self._load = load
        self._loaded: dict[int, T] = {}
        self.get()

    def get(self) -> T:
        if (process := os.getpid()) not in self._loaded:
            # Loading limits the calling thread to one core, in torch's OpenMP too.
            with ThreadPoolExecutor(1) as thread:
                self._loaded[process] = thread.submit(self._load).result()
        return self._loaded[process]


class Int8Model:
    """Runs the model that `convert` wrote to a folder.

    Rounding to 8 bits magnifies the last digit of a sum, and sums depend on the padding. So a text is padded
    to a width that follows from its own length, and its result is the same in any batch.
    """

    def __init__(self, folder: Path, head: Head) -> None:
        self._head, self._threads = head, thread_count()
        self.tokenizer = Tokenizer.load(folder)
        self.weights = safetensors.numpy.load_file(folder / HEAD_WEIGHTS)
        self._encoder = PerProcess(
            partial(ctranslate2.Encoder, str(folder), inter_threads=self._threads, intra_threads=1)
        )

    def _padded_width(self, length: int) -> int:
        return max(length, min(math.ceil(length / _WIDTH_STEP) * _WIDTH_STEP, self.tokenizer.facts.longest))

    def encode(self, texts: Sequence[Batch]) -> list[ndarray]:
        """Gives the states [tokens, width] of texts that are padded to the same width."""
        lengths = numpy.array([len(text["input_ids"]) for text in texts], numpy.int32)
        ids, types = numpy.zeros((2, len(texts), self._padded_width(lengths.max())), numpy.int32)
        for row, (text, length) in enumerate(zip(texts, lengths, strict=True)):
            ids[row, :length], types[row, :length] = text["input_ids"], text.get("token_type_ids", 0)
        view = ctranslate2.StorageView.from_array
        output = self._encoder.get().forward_batch(view(ids), view(lengths), types.tolist())
        states = numpy.array(output.last_hidden_state)
        return [row[:length] for row, length in zip(states, lengths, strict=True)]

    def linear(self, name: str, values: ndarray) -> ndarray:
        """Applies the network's linear layer of that name."""
        return values @ self.weights[f"{name}.weight"].T + self.weights.get(f"{name}.bias", 0)

    def _batches(self, items: Sequence[Item]) -> list[list[int]]:
        """Groups the items' indices by padded width, in batches small enough to give each thread work."""
        by_width = defaultdict(list)
        for index, item in enumerate(items):
            by_width[self._padded_width(len(item))].append(index)
        tokens = min(_TOKENS_PER_BATCH, sum(map(len, items)) / self._threads)
        batches = []
        for width, indices in by_width.items():
            count = min(len(indices), math.ceil(width * len(indices) / tokens))
            batches += [indices[first::count] for first in range(count)]
        return sorted(batches, key=lambda batch: -len(batch) * len(items[batch[0]]))

    def run(self, items: Sequence[Item], collate: Collate[Item], decode: Decode[Item, R]) -> list[R]:
        results: dict[int, R] = {}

        def run_batch(batch: list[int]) -> None:
            texts = [{name: rows[0] for name, rows in collate([items[at]]).items()} for at in batch]
            for at, text, states in zip(batch, texts, self.encode(texts), strict=True):
                outputs = [each[None] for each in self._head(self, states, text)]
                [results[at]] = decode(outputs, [items[at]])

        self._encoder.get()
        # The threads fill the cores already, and BLAS's own would spin beside them.
        with _thread_pools().limit(limits=1, user_api="blas"), ThreadPoolExecutor(self._threads) as threads:
            list(threads.map(run_batch, self._batches(items)))
        return [results[at] for at in range(len(items))]
