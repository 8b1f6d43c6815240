"""Running an exported network under ONNX Runtime.

Each text runs alone and unpadded, so its rounding never depends on the others.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import onnxruntime

from tkr_search.indexing.cores import usable_cores
from tkr_search.models.inputs import Batch, R, T, Tokenizer

GRAPH = "graph.onnx"
onnxruntime.disable_telemetry_events()  # for a program that imported it before this package


def _threads() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else usable_cores()


class GraphModel:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the cores take a text each
        options.log_severity_level = 4  # a fault is raised, and need not be printed too
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.tokenizer = Tokenizer.load(folder)

    def __call__(self, batch: Batch) -> list[numpy.ndarray]:
        return self._session.run(None, {name: batch[name] for name in self._inputs})

    def map(self, run: Callable[[list[T]], Sequence[R]], items: Sequence[T]) -> list[R]:
        with ThreadPoolExecutor(_threads()) as threads:  # a lasting pool would hang after a fork
            each = threads.map if len(items) > 1 else map
            return [result for [result] in each(run, ([item] for item in items))]
