"""Requests that either succeed in full or raise. All are safe to repeat, and passing faults are retried."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any, TypeVar

from tenacity import Retrying, retry_if_exception, wait_exponential

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.elastic.clients import Address, Client, Json, RequestFailed, error_cause

T = TypeVar("T")
Item = TypeVar("Item")
# How long to wait out a fault: briefly for a read, and through a server's restart for a write.
READ_PATIENCE_SECONDS = 2.0
WRITE_PATIENCE_SECONDS = 120.0
_PASSING = ("unreachable", "partial", 429, 502, 503, 504)
_WINDOW = 10_000  # the most hits in a reply
_PAGE = 5000


class Refused(TkrError):
    """A request that failed for good, with a message for the user."""

    def __init__(self, message: str, failure: RequestFailed) -> None:
        super().__init__(message)
        self.status, self.cause = failure.status, failure.cause


def in_parts(items: Iterable[Item], size: int, send: Callable[[list[Item]], T]) -> Iterator[T]:
    """Calls `send` with each part of the items, and gives what it returns.

    Parts are halved while they are too large for the server, or for a proxy before it.
    """
    for whole in batched(items, size):
        while whole:
            part = whole[:size]
            try:
                reply = send(part)
            except Refused as refusal:
                if refusal.status != 413 or len(part) == 1:
                    raise
                size = len(part) // 2
                continue
            whole = whole[len(part) :]
            yield reply


class Server:
    def __init__(self, address: Address) -> None:
        self.name = address.name
        self.posts, self.pool, self.meta = (f"{address.prefix}-{kind}" for kind in ("posts", "pool", "meta"))
        self.patience = READ_PATIENCE_SECONDS
        self._client = Client(address)
        self._has_ca = bool(address.ca_certificate)

    def _refusal(self, failure: RequestFailed) -> Refused:
        trust = "check the CA in TKR_ES_CA_CERT, and that the certificate names this host"
        trust = trust if self._has_ca else "set TKR_ES_CA_CERT to its CA's PEM file"
        messages: dict[int | str, str] = {
            "unreachable": "does not answer; check that it is running, and its host, port and http(s)",
            "tls": f"has an untrusted certificate ({failure.cause or 'or no TLS'}); {trust}",
            "partial": "gave a partial result (failed shards or a time-out); check its health and retry",
            401: "refused the credentials; set TKR_ES_API_KEY, or TKR_ES_USER and TKR_ES_PASSWORD",
            403: f"denied access; the user needs all index privileges on its indices ({failure.cause})",
            413: "refused a request as too large that cannot be split; raise the limit on its size",
            429: f"is overloaded or out of disk; run the command again later ({failure.cause or 429})",
        }
        if failure.cause.startswith("index_not_found"):
            lost = "index your files into a new store" if self.posts in failure.cause else "run `tkr reindex`"
            messages[404] = f"lacks an index of this store; {lost} ({failure.cause})"
        default = f"failed with status {failure.status}; check its health and log ({failure.cause})"
        return Refused(f"The server at {self.name} {messages.get(failure.status, default)}.", failure)

    def _with_retries(self, attempt: Callable[[], T]) -> T:
        """Repeats the attempt while its fault may pass, until `patience` seconds after its first failure."""
        deadline = cache(lambda: time.monotonic() + self.patience)
        retrying = Retrying(
            retry=retry_if_exception(
                lambda error: isinstance(error, RequestFailed) and error.status in _PASSING
            ),
            stop=lambda _: deadline() <= time.monotonic(),
            wait=wait_exponential(multiplier=0.05, max=3.0),
            reraise=True,
        )
        try:
            return retrying(attempt)
        except RequestFailed as failure:
            raise self._refusal(failure) from failure

    def request(
        self,
        method: str,
        path: str,
        body: Json | None = None,
        *,
        allow: Collection[int] = (),
        **parameters: object,
    ) -> Json:
        """Sends a request and returns the reply, or {} for a status in `allow`."""

        def attempt() -> Json:
            try:
                reply = self._client.call(lambda client: client.request(method, f"/{path}", body, parameters))
            except RequestFailed as failure:
                if failure.status in allow:
                    return {}
                raise
            if _is_partial(path, reply):
                raise RequestFailed("partial")
            return reply

        return self._with_retries(attempt)

    def search(self, index: str, **body: object) -> Json:
        body = {"size": 0, "track_total_hits": False, **body}
        return self.request("POST", f"{index}/_search", body, allow_partial_search_results="false")

    def every_hit(self, index: str, sort: list[Json], **body: object) -> Iterator[Json]:
        """All matching documents, a page at a time. No two may sort equal under `sort`."""
        while hits := self.search(index, size=_PAGE, sort=sort, **body)["hits"]["hits"]:
            yield from hits
            if len(hits) < _PAGE:
                return
            body["search_after"] = hits[-1]["sort"]

    def hits_from(self, index: str, sort: list[Json], offset: int, limit: int, **body: object) -> list[Json]:
        """Up to `limit` matching documents after the first `offset`, which may lie past the server's
        window."""
        found: list[Json] = []
        while size := min(offset or limit - len(found), _WINDOW):
            hits = self.search(index, size=size, sort=sort, _source=not offset, **body)["hits"]["hits"]
            found += [] if offset else hits
            if len(hits) < size:
                break
            offset, body["search_after"] = max(0, offset - size), hits[-1]["sort"]
        return found

    def fetch(self, index: str, ids: Sequence[str], **only: Any) -> dict[str, Json]:
        """The `_source` and version of each id that exists, as last written, even before a refresh."""
        replies = in_parts(
            ids, _PAGE, lambda some: self.request("POST", f"{index}/_mget", {"ids": some}, **only)
        )
        return {each["_id"]: each for reply in replies for each in reply["docs"] if each["found"]}

    def documents(self, index: str, ids: Sequence[str], **only: Any) -> dict[str, Json]:
        return {id: found["_source"] for id, found in self.fetch(index, ids, **only).items()}

    def bulk(self, actions: list[Json], before_each_try: Callable[[], object] = bool) -> list[str]:
        """Performs the actions, and retries those that fail for a while. Returns the ids of those whose
        condition did not hold, which may be because an earlier try succeeded unseen.

        No two may name the same document, since a retry can reorder them. A writer renews its lock
        `before_each_try`.
        """
        conflicts: list[str] = []
        list(in_parts(actions, _PAGE, partial(self._bulk, before_each_try, conflicts)))
        return list(dict.fromkeys(conflicts))

    def _bulk(self, before_each_try: Callable[[], object], conflicts: list[str], actions: list[Json]) -> None:
        def attempt() -> None:
            nonlocal actions
            before_each_try()
            results, failed = self._client.call(lambda to: to.bulk(actions)), []
            for action, (ok, item) in zip(actions, results, strict=True):
                operation, result = item.popitem()
                if result["status"] == 409 or (result["status"] == 404 and "if_seq_no" in action):
                    conflicts.append(action["_id"])
                elif not ok and (operation, result["status"]) != ("delete", 404):
                    failed.append((action, result))
            actions = [action for action, _ in failed]
            if failed:
                worst = min((result for _, result in failed), key=lambda result: result["status"] in _PASSING)
                raise RequestFailed(worst["status"], error_cause(worst))

        self._with_retries(attempt)

    def refresh(self, index: str) -> None:
        self.request("POST", f"{index}/_refresh")

    def close(self) -> None:
        self._client.close()


def _is_partial(path: str, reply: Json) -> bool:
    if path.endswith("/_search"):
        return reply["timed_out"] or reply["_shards"]["successful"] < reply["_shards"]["total"]
    if path.endswith("/_refresh"):
        return reply["_shards"]["failed"] > 0
    errors = [each for each in reply["docs"] if "error" in each] if path.endswith("/_mget") else []
    if errors and errors[0]["error"].get("type") == "index_not_found_exception":
        raise RequestFailed(404, error_cause(errors[0]))
    return bool(errors)
