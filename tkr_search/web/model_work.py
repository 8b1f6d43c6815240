"""Look-ups that need a model run on threads of their own, so that the others never wait for them."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from tkr_search.answering.queue import QuestionQueue

T = TypeVar("T")
_POLL_SECONDS = 0.05


class ModelWork:
    def __init__(self, queue: QuestionQueue) -> None:
        self._queue = queue
        self._turns: dict[str, CapacityLimiter] = {}
        self._running: set[object] = set()

    @property
    def is_working(self) -> bool:
        return bool(self._running)

    async def run(self, kind: str, work: Callable[[], T]) -> T:
        """One of each kind at a time, once the reader has loaded the libraries."""

        def tracked() -> T:
            self._running.add(work)
            try:
                return work()
            finally:
                self._running.discard(work)

        while self._queue.is_working and self._queue.state == "loading":
            await asyncio.sleep(_POLL_SECONDS)
        turns = self._turns.setdefault(kind, CapacityLimiter(1))
        return await to_thread.run_sync(tracked, limiter=turns, abandon_on_cancel=True)
