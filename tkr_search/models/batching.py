"""Batches of similar length, so that little of the work is padding."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
from torch import Tensor

T = TypeVar("T")
R = TypeVar("R")
_TOKENS_PER_BATCH = {"cpu": 1024, "cuda": 65536}


def padded(rows: Sequence[Sequence[float]], value: float = 0) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows])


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


def map_in_batches(
    run: Callable[[list[T]], Sequence[R]],
    items: Sequence[T],
    length: Callable[[T], int],
    device: torch.device,
) -> list[R]:
    """Calls `run` on batches of items of similar length, and returns the results in the order of `items`.
    Batches halve whenever the device runs out of memory."""
    budget = _TOKENS_PER_BATCH.get(device.type, 8192)
    waiting = sorted(range(len(items)), key=lambda index: -length(items[index]))
    results: dict[int, R] = {}
    while waiting:
        batch = waiting[: max(1, budget // max(1, length(items[waiting[0]])))]
        try:
            with torch.inference_mode():
                results.update(zip(batch, run([items[index] for index in batch]), strict=True))
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
            budget = len(batch) * length(items[batch[0]]) // 2
        else:
            waiting = waiting[len(batch) :]
    return [results[index] for index in range(len(items))]
