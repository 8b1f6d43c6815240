"""The lock that allows one writer at a time.

Its holder keeps rewriting a document, so one left unchanged is a dead writer's.
"""

import logging
import threading
import time
import uuid
from contextlib import suppress

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.server import Server

LEASE_SECONDS = 15.0
_POLL_SECONDS = 0.1
_log = logging.getLogger("tkr")


def _version(document: Json) -> Json:
    return {"if_seq_no": document["_seq_no"], "if_primary_term": document["_primary_term"]}


class WriteLock:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._path = f"{server.meta}/_doc/lock"
        self._waiting = f"{server.meta}/_doc/waiting"
        self._was_awaited = False
        self._claim = {"holder": uuid.uuid4().hex}
        self._released = threading.Event()
        self._renewing = threading.Lock()
        self._heartbeat = threading.Thread(target=self._beat, daemon=True)

    def _read(self) -> Json:
        return self._server.request("GET", self._path, allow=[404])

    def _is_ours(self, lock: Json) -> bool:
        return lock.get("_source") == self._claim

    def _write(self, over: Json) -> bool:
        condition = _version(over) if over else {"op_type": "create"}
        return bool(self._server.request("PUT", self._path, self._claim, allow=[409], **condition))

    def acquire(self) -> None:
        """Waits until the lock is free or its lease has lapsed, and takes it.

        A lease is judged by this machine's clock alone, so clocks need not agree. Time in which the server
        did not answer does not count, since the holder could not renew then.
        """
        watched, has_said = None, False
        since = started = answered = time.monotonic()
        while not self._is_ours(found := self._read()):
            pause, answered = time.monotonic() - answered, time.monotonic()
            since += pause if pause > max(LEASE_SECONDS / 5, 5 * _POLL_SECONDS) else 0
            if not found or (_version(found) == watched and time.monotonic() - since > LEASE_SECONDS):
                self._write(over=found)
                continue
            if not has_said and (has_said := time.monotonic() - started > 1):
                _log.warning("Waiting for another writer to %s to finish.", self._server.name)
            if _version(found) != watched:
                watched, since = _version(found), time.monotonic()
                self._server.request("PUT", self._waiting, self._claim)
            time.sleep(_POLL_SECONDS)
        self._server.request("DELETE", self._waiting, allow=[404])
        self._heartbeat.start()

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
                self._server.request("DELETE", self._path, allow=[404, 409], **_version(found))
        if self._was_awaited:  # or this writer would take its next turn before the other looks again
            time.sleep(3 * _POLL_SECONDS)
