"""A network's inputs as arrays, and preparing them ahead."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy

T = TypeVar("T")
R = TypeVar("R")
Batch = dict[str, numpy.ndarray]


def padded(rows: Sequence[Sequence[float]], value: float = 0) -> numpy.ndarray:
    """Of floats if `value` is one, and else of integers."""
    width = max(map(len, rows))
    kind = numpy.float32 if isinstance(value, float) else numpy.int64
    return numpy.array([[*row, *[value] * (width - len(row))] for row in rows], kind)


def map_ahead(prepare: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Another thread prepares the next item while the caller's model works on the last."""
    if len(items) < 2:
        yield from map(prepare, items)
        return
    with ThreadPoolExecutor(1) as helper:
        pending = helper.submit(prepare, items[0])
        for item in items[1:]:
            ready, pending = pending.result(), helper.submit(prepare, item)
            yield ready
        yield pending.result()
