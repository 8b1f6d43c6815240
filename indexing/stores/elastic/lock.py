"""Locks: the store's, which allows one writer at a time, and that of each sender.

A holder keeps rewriting a document, so one left unchanged is a dead writer's.
"""

import logging
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import zip_longest
from typing import Self

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.server import Server

LEASE_SECONDS = 15.0
_POLL_SECONDS = 0.1
_log = logging.getLogger("tkr")


def version(document: Json) -> Json:
    """The condition under which a write succeeds only if the document is still as it was read."""
    return {"if_seq_no": document["_seq_no"], "if_primary_term": document["_primary_term"]}


class WriteLock:
    def __init__(self, server: Server, name: str = "lock") -> None:
        self._server = copy(server)  # with a patience of its own
        self._path = f"{server.meta}/_doc/{name}"
        self._waiting = f"{server.meta}/_doc/{name}-waiting"
        self._was_awaited = False
        self._claim = {"holder": uuid.uuid4().hex}
        self._released = threading.Event()
        self._renewing = threading.Lock()
        self._heartbeat = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> Self:
        self.acquire()
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if error:  # it may be that the server is gone
            self._server.patience = 0
        self.release()

    def _read(self) -> Json:
        return self._server.request("GET", self._path, allow=[404])

    def _is_ours(self, lock: Json) -> bool:
        return lock.get("_source") == self._claim

    def _write(self, over: Json) -> bool:
        condition = version(over) if over else {"op_type": "create"}
        return bool(self._server.request("PUT", self._path, self._claim, allow=[409], **condition))

    def acquire(self) -> None:
        """Waits until the lock is free or its lease has lapsed, and takes it."""
        _wait(self._server, self._tries())
        self._heartbeat.start()

    def _tries(self) -> Iterator[None]:
        """Yields after each look that finds the lock held, and ends once it is ours.

        A lease is judged by this machine's clock alone, so clocks need not agree. Time in which the server
        did not answer does not count, since the holder could not renew then.
        """
        watched = None
        since = answered = time.monotonic()
        while not self._is_ours(found := self._read()):
            pause, answered = time.monotonic() - answered, time.monotonic()
            since += pause if pause > max(LEASE_SECONDS / 5, 5 * _POLL_SECONDS) else 0
            if not found or (version(found) == watched and time.monotonic() - since > LEASE_SECONDS):
                self._write(over=found)
                continue
            if version(found) != watched:
                watched, since = version(found), time.monotonic()
                self._server.request("PUT", self._waiting, self._claim)
            yield
        self._server.request("DELETE", self._waiting, allow=[404])

    def is_awaited(self) -> bool:
        """Whether another writer is waiting. One says so again after each of the holder's renewals."""
        self._was_awaited = bool(self._server.request("GET", self._waiting, allow=[404]))
        return self._was_awaited

    def renew(self) -> None:
        """Extends the lease, or raises if another writer took over. Call it before each try of a write."""
        with self._renewing:
            found = self._read()
            # A conflict can be with our own write, repeated because its reply was lost.
            if self._is_ours(found) and (self._write(over=found) or self._is_ours(self._read())):
                return
        raise TkrError(f"Another writer took over {self._server.name} while this one stalled; run it again.")

    def _beat(self) -> None:
        while not self._released.wait(LEASE_SECONDS / 5):
            with suppress(TkrError):  # the writer's own next renewal reports it
                self.renew()

    def release(self) -> None:
        self._released.set()
        with self._renewing, suppress(TkrError):  # an unreleased lock lapses
            if self._is_ours(found := self._read()):
                self._server.request("DELETE", self._path, allow=[404, 409], **version(found))
        if self._was_awaited:  # or this writer would take its next turn before the other looks again
            time.sleep(3 * _POLL_SECONDS)


def _wait(server: Server, tries: Iterator[object]) -> None:
    started, has_said = time.monotonic(), False
    for _ in tries:
        if not has_said and (has_said := time.monotonic() - started > 1):
            _log.warning("Waiting for another writer to %s to finish.", server.name)
        time.sleep(_POLL_SECONDS)


def wait_for_holders(server: Server, locks: Sequence[WriteLock]) -> None:
    """Waits until each lock is released, or takes it from a holder whose lease has lapsed."""
    _wait(server, zip_longest(*(lock._tries() for lock in locks)))
    for lock in locks:
        lock.release()


def is_any_renewed(server: Server, names: Sequence[str]) -> bool:
    """Whether any of these locks has a living holder. It watches until one is renewed, or all are released
    or have lapsed."""
    first, deadline = server.fetch(server.meta, names), time.monotonic() + LEASE_SECONDS
    while time.monotonic() < deadline and (held := server.fetch(server.meta, list(first))):
        if any(version(lock) != version(first[name]) for name, lock in held.items()):
            return True
        time.sleep(_POLL_SECONDS)
    return False
