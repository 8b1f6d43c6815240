"""A file's records, with a look at those still to come."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

from tkr_search.indexing.files.items import Record

T = TypeVar("T")


class Lookahead(Generic[T]):
    """Gives the items in order. A fault that a look ahead meets is raised only when its turn comes."""

    def __init__(self, items: Iterable[T]) -> None:
        self._items = iter(items)
        self._held: deque[T] = deque()
        self._fault: Exception | None = None

    def __iter__(self) -> Iterator[T]:
        for item in self._items:
            yield item
            while self._held:
                yield self._held.popleft()
            if self._fault:
                raise self._fault

    def after(self, record: Record, most: int) -> Iterator[Record]:
        """The records among the next items, to the end of that one's sheet or of what a pipe has sent."""
        for at in range(most):
            if at == len(self._held) and (record.ends_arrived or not self._hold_next()):
                return
            if isinstance(item := self._held[at], Record):
                if item.file != record.file:
                    return
                yield (record := item)

    def _hold_next(self) -> bool:
        try:
            self._held.append(next(self._items))
        except StopIteration:
            return False
        except Exception as fault:
            self._fault = fault
            return False
        return True
