"""Requests that either succeed in full or raise. All are safe to repeat, and are while a fault may pass."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TypeVar

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.elastic.address import Address
from tkr_search.indexing.stores.elastic.clients import Json, RequestFailed, cause_of, connect

T = TypeVar("T")
# How long to wait out a fault: briefly for a read, and through a server's restart for a write.
READ_PATIENCE_SECONDS = 2.0
WRITE_PATIENCE_SECONDS = 120.0
_PASSING = ("unreachable", "partial", 429, 502, 503, 504)
_PAGE = 5000


class Server:
    def __init__(self, address: Address) -> None:
        self.name = address.name
        self.posts, self.pool, self.meta = (f"{address.prefix}-{kind}" for kind in ("posts", "pool", "meta"))
        self.patience = READ_PATIENCE_SECONDS
        try:
            self._client = connect(address)
        except RequestFailed as failure:
            raise self._explained(failure) from failure

    def _explained(self, failure: RequestFailed) -> TkrError:
        messages: dict[int | str, str] = {
            "unreachable": "does not answer; check that it is running, and its host, port and http(s)",
            "tls": "has an untrusted certificate, or no TLS; set TKR_ES_CA_CERT to its CA's PEM file",
            "partial": "gave a partial result (failed shards or a time-out); check its health and retry",
            401: "refused the credentials; set TKR_ES_API_KEY, or TKR_ES_USER and TKR_ES_PASSWORD",
            403: f"denied access; the user needs all index privileges on its indices ({failure.cause})",
            429: f"is overloaded or out of disk; run the command again later ({failure.cause or 429})",
        }
        default = f"failed with status {failure.status}; check its health and log ({failure.cause})"
        return TkrError(f"The server at {self.name} {messages.get(failure.status, default)}.")

    def _persist(self, attempt: Callable[[], T]) -> T:
        deadline, pause = None, 0.05
        while True:
            try:
                return attempt()
            except RequestFailed as failure:
                deadline = deadline or time.monotonic() + self.patience
                if failure.status not in _PASSING or time.monotonic() > deadline:
                    raise self._explained(failure) from failure
            time.sleep(pause)
            pause = min(2 * pause, 3.0)

    def request(
        self,
        method: str,
        path: str,
        body: Json | None = None,
        *,
        allow: Collection[int] = (),
        **parameters: object,
    ) -> Json:
        """The reply, or {} for a status in `allow`."""

        def attempt() -> Json:
            try:
                reply = self._client.request(method, f"/{path}", body, parameters)
            except RequestFailed as failure:
                if failure.status in allow:
                    return {}
                raise
            if _is_partial(path, reply):
                raise RequestFailed("partial")
            return reply

        return self._persist(attempt)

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

    def documents(self, index: str, ids: Sequence[str], **parameters: object) -> dict[str, Json]:
        """The documents with those ids that exist, as last written, even before a refresh."""
        documents = self.request("POST", f"{index}/_mget", {"ids": ids}, **parameters)["docs"]  # type: ignore[arg-type]
        return {document["_id"]: document["_source"] for document in documents if document["found"]}

    def bulk(self, actions: list[Json]) -> None:
        """Performs the actions, retrying those that fail for a while. No two may name the same document,
        since a retry can reorder them."""

        def attempt() -> None:
            nonlocal actions
            results = [(ok, *item.popitem()) for ok, item in self._client.bulk(actions)]
            failed = [
                (action, result)
                for action, (ok, operation, result) in zip(actions, results, strict=True)
                if not ok and (operation, result["status"]) != ("delete", 404)
            ]
            actions = [action for action, _ in failed]
            if failed:
                worst = min((result for _, result in failed), key=lambda result: result["status"] in _PASSING)
                raise RequestFailed(worst["status"], cause_of(worst))

        if actions:
            self._persist(attempt)

    def refresh(self, index: str) -> None:
        self.request("POST", f"{index}/_refresh")

    def close(self) -> None:
        self._client.client.close()


def _is_partial(path: str, reply: Json) -> bool:
    if path.endswith("/_search"):
        return reply["timed_out"] or reply["_shards"]["successful"] < reply["_shards"]["total"]
    if path.endswith("/_refresh"):
        return reply["_shards"]["failed"] > 0
    return path.endswith("/_mget") and any("error" in document for document in reply["docs"])
