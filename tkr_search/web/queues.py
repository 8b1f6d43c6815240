"""The threads that run models for the server, so that other requests never wait for one."""

import asyncio
import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from anyio import CapacityLimiter, to_thread

from tkr_search.answering.questions import Question
from tkr_search.answering.results import Outcome
from tkr_search.indexing.errors import TkrError

if TYPE_CHECKING:
    from tkr_search.answerer import Answerer

T = TypeVar("T")
ModelState = Literal["loading", "ready", "failed"]

# Work is counted in posts to read, so that the wait is bounded whatever is asked.
MOST_WORK_WAITING = 160
_MOST_WORK_IN_BATCH = 40
_WORK_OF_SEARCH = 10
_CHARACTERS_OF_ONE_POST = 1000
_SECONDS_TO_FINISH = 5
_POLL_SECONDS = 0.05
_log = logging.getLogger("tkr")


class Overloaded(TkrError):
    """The queue is full; the same request may succeed in a moment."""


class _Job(NamedTuple):
    question: Question
    answers: Future[Outcome]

    @property
    def work(self) -> int:
        tweet = self.question.tweet
        return 1 + len(tweet) // _CHARACTERS_OF_ONE_POST if tweet else _WORK_OF_SEARCH


class QuestionQueue:
    """Answers questions in batches, on one thread.

    The thread calls `load` at once, and questions wait for it. If that fails, `error` says why.
    """

    def __init__(self, load: Callable[[], "Answerer"], capacity: int = MOST_WORK_WAITING) -> None:
        self.state: ModelState = "loading"
        self.error: str | None = None
        self.answerer: Answerer | None = None
        self._capacity = capacity
        self._jobs: deque[_Job] = deque()
        self._refusal: str | None = None
        self._changed = threading.Condition()
        self._worker = threading.Thread(target=self._work, args=[load], name="reader", daemon=True)
        self._worker.start()

    @property
    def waiting(self) -> int:
        with self._changed:
            return sum(not job.answers.cancelled() for job in self._jobs)

    @property
    def is_working(self) -> bool:
        return self._worker.is_alive()

    def submit(self, question: Question) -> Future[Outcome]:
        """Queues a question, or raises Overloaded. Cancelling the future frees its place."""
        job = _Job(question, Future())
        with self._changed:
            if self._refusal:
                raise TkrError(self._refusal)
            self._jobs = deque(each for each in self._jobs if not each.answers.cancelled())
            if self._jobs and job.work + sum(each.work for each in self._jobs) > self._capacity:
                raise Overloaded("Too many questions are waiting; try again in a moment.")
            self._jobs.append(job)
            self._changed.notify()
        return job.answers

    def close(self) -> None:
        """Refuses waiting and new questions, and gives the current batch a few seconds to finish."""
        self._refuse("The server is stopping.")
        if self.state == "ready":
            self._worker.join(_SECONDS_TO_FINISH)

    def _refuse(self, reason: str) -> None:
        with self._changed:
            self._refusal = reason
            while self._jobs:
                if (answers := self._jobs.popleft().answers).set_running_or_notify_cancel():
                    answers.set_exception(TkrError(reason))
            self._changed.notify()

    def _work(self, load: Callable[[], "Answerer"]) -> None:
        try:
            answerer = load()
        except Exception as error:
            cause = str(error) if isinstance(error, TkrError) else f"{type(error).__name__}: {error}"
            self.error, self.state = f"The reader did not load. {cause}", "failed"
            _log.error(self.error)
            self._refuse(self.error)
            return
        self.answerer, self.state = answerer, "ready"
        while not self._refusal:
            if batch := self._next_batch():
                _answer_batch(answerer, batch)

    def _next_batch(self) -> list[_Job]:
        batch: list[_Job] = []
        room = _MOST_WORK_IN_BATCH
        with self._changed:
            self._changed.wait_for(lambda: self._jobs or self._refusal)
            while self._jobs and (not batch or self._jobs[0].work <= room):
                if (job := self._jobs.popleft()).answers.set_running_or_notify_cancel():
                    batch.append(job)
                    room -= job.work
        return batch


def _answer_batch(answerer: "Answerer", batch: list[_Job]) -> None:
    """Answers a batch. If that fails, retries each question alone, so that only the faulty one fails."""
    try:
        considered = answerer.consider([job.question for job in batch])
    except Exception as error:
        if len(batch) == 1:
            batch[0].answers.set_exception(error)
            return
    else:
        for job, answers in zip(batch, considered, strict=True):
            job.answers.set_result(answers)
        return
    # Outside the handler, whose traceback would keep the failed batch's tensors in memory.
    for job in batch:
        _answer_batch(answerer, [job])


class ModelWork:
    """Runs the other calls that use a model, such as themes and broad searches, on threads."""

    def __init__(self, queue: QuestionQueue) -> None:
        self._queue = queue
        self._turns: dict[str, CapacityLimiter] = {}
        self._running: set[object] = set()

    @property
    def is_working(self) -> bool:
        return bool(self._running)

    async def run(self, kind: str, work: Callable[[], T]) -> T:
        """Runs `work` after earlier work of its `kind`, and after the reader has loaded the libraries."""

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
