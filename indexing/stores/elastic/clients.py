"""The official clients of Elasticsearch and OpenSearch, reduced to the two calls that the store makes."""

import logging
import re
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.elastic.address import Address

T = TypeVar("T")
Json = dict[str, Any]
TIMEOUT_SECONDS = 120.0
_BULK: Json = {"chunk_size": 5000, "max_chunk_bytes": 20 << 20, "raise_on_error": False}
_BULK["filter_path"] = "items.*.status,items.*.error"


class RequestFailed(Exception):
    """`status` is the HTTP status, or "unreachable" or "tls" where no reply came."""

    def __init__(self, status: int | str, cause: str = "") -> None:
        self.status = status
        self.cause = cause


def error_cause(reply: Any) -> str:
    """The error and its root cause, which is often all that explains "all shards failed"."""
    error = reply.get("error") if isinstance(reply, dict) else None
    if not isinstance(error, dict):
        return ""
    causes = [error, *error.get("root_cause", [])[:1], *filter(None, [error.get("caused_by")])]
    return "; ".join(dict.fromkeys(f"{each.get('type')}: {each.get('reason')}" for each in causes))


def _tls(address: Address) -> Json:
    if not address.ca_certificate:
        return {}
    place = "capath" if Path(address.ca_certificate).is_dir() else "cafile"
    try:
        context = ssl.create_default_context(**{place: address.ca_certificate})  # type: ignore[arg-type]
    except ssl.SSLError:
        raise TkrError("TKR_ES_CA_CERT names a file that holds no certificate in PEM form.") from None
    # The CA that Elasticsearch generates lacks keyUsage, which Python requires from 3.13. The chain and the
    # host are verified all the same.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return {"ssl_context": context}


def _tls_cause(error: Exception) -> str:
    found = re.search(r"certificate verify failed: ([^(]+)", f"{error} {error.args}")
    return found[1].strip(" .") if found else ""


class ElasticsearchClient:
    def __init__(self, address: Address) -> None:
        import elasticsearch
        from elasticsearch import helpers, serializer

        logging.getLogger("elastic_transport").setLevel(logging.ERROR)
        self._library, self._helpers = elasticsearch, helpers
        self.client = elasticsearch.Elasticsearch(
            address.nodes,
            basic_auth=address.login,
            api_key=address.api_key,
            request_timeout=TIMEOUT_SECONDS,
            max_retries=len(address.nodes) - 1,
            serializer=serializer.OrjsonSerializer(),
            **_tls(address),
        )

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except self._library.UnsupportedProductError as error:
            raise RequestFailed("other product") from error
        except self._library.ApiError as error:
            raise RequestFailed(error.meta.status, error_cause(error.body)) from error
        except self._library.SSLError as error:
            raise RequestFailed("tls", _tls_cause(error)) from error
        except self._library.TransportError as error:
            raise RequestFailed("unreachable") from error

    def request(self, method: str, path: str, body: Json | None, parameters: Json) -> Json:
        headers = {"accept": "application/json"} | ({"content-type": "application/json"} if body else {})
        with self._failures():
            return self.client.perform_request(
                method, path, params=parameters, headers=headers, body=body
            ).body

    def bulk(self, actions: list[Json]) -> list[tuple[bool, Json]]:
        with self._failures():
            return list(self._helpers.streaming_bulk(self.client, actions, **_BULK))


class OpenSearchClient:
    def __init__(self, address: Address) -> None:
        try:
            import opensearchpy
        except ImportError as error:
            raise TkrError(
                f"{address.name} is not Elasticsearch 8 or 9. For OpenSearch, install the `opensearch` extra."
            ) from error
        logging.getLogger("opensearch").setLevel(logging.ERROR)
        self._library = opensearchpy
        self.client = opensearchpy.OpenSearch(
            address.nodes,
            http_auth=address.login,
            timeout=TIMEOUT_SECONDS,
            max_retries=len(address.nodes) - 1,
            **_tls(address),
        )

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except self._library.SSLError as error:
            raise RequestFailed("tls", _tls_cause(error)) from error
        except (self._library.ConnectionError, self._library.SerializationError) as error:
            raise RequestFailed("unreachable") from error
        except self._library.TransportError as error:
            raise RequestFailed(error.status_code, error_cause(error.info)) from error

    def request(self, method: str, path: str, body: Json | None, parameters: Json) -> Json:
        with self._failures():
            return self.client.transport.perform_request(method, path, params=dict(parameters), body=body)

    def bulk(self, actions: list[Json]) -> list[tuple[bool, Json]]:
        with self._failures():
            return list(self._library.helpers.streaming_bulk(self.client, actions, **_BULK))


class Client:
    """Starts as Elasticsearch's, and changes when a reply shows another product. It never asks which the
    server is, since a user limited to our indices may not."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._official: ElasticsearchClient | OpenSearchClient = ElasticsearchClient(address)

    def call(self, send: Callable[[ElasticsearchClient | OpenSearchClient], T]) -> T:
        official = self._official
        try:
            return send(official)
        except RequestFailed as failure:
            if failure.status not in ("other product", 406) or isinstance(official, OpenSearchClient):
                raise
        self._official = OpenSearchClient(self._address)
        return send(self._official)

    def close(self) -> None:
        self._official.client.close()
