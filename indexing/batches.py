from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """The items in lists of `size`, of which the last may be shorter. itertools has this from Python 3.12."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
