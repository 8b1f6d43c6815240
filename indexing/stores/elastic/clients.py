"""The official clients of Elasticsearch and OpenSearch, reduced to the two calls that the store makes."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.elastic.address import Address

Json = dict[str, Any]
TIMEOUT_SECONDS = 120.0
_BULK: Json = {"chunk_size": 5000, "max_chunk_bytes": 20 << 20, "raise_on_error": False}
_BULK["filter_path"] = "items.*.status,items.*.error"


class RequestFailed(Exception):
    """`status` is the HTTP status, or "unreachable" or "tls" where no reply came."""

    def __init__(self, status: int | str, cause: str = "") -> None:
        self.status = status
        self.cause = cause


def cause_of(reply: Any) -> str:
    error = reply.get("error") if isinstance(reply, dict) else None
    return f"{error.get('type')}: {error.get('reason')}" if isinstance(error, dict) else ""


class ElasticsearchClient:
    def __init__(self, address: Address) -> None:
        import elasticsearch
        from elasticsearch import helpers, serializer

        logging.getLogger("elastic_transport").setLevel(logging.ERROR)
        self._library, self._helpers = elasticsearch, helpers
        tls: Json = {"ca_certs": address.ca_certificate} if address.ca_certificate else {}
        self.client = elasticsearch.Elasticsearch(
            address.nodes,
            basic_auth=address.login,
            api_key=address.api_key,
            request_timeout=TIMEOUT_SECONDS,
            max_retries=len(address.nodes) - 1,
            serializer=serializer.OrjsonSerializer(),
            **tls,
        )

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except self._library.UnsupportedProductError as error:
            raise RequestFailed("other product") from error
        except self._library.ApiError as error:
            raise RequestFailed(error.meta.status, cause_of(error.body)) from error
        except self._library.SSLError as error:
            raise RequestFailed("tls") from error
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
            ca_certs=address.ca_certificate,
            timeout=TIMEOUT_SECONDS,
            max_retries=len(address.nodes) - 1,
        )

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except self._library.SSLError as error:
            raise RequestFailed("tls") from error
        except (self._library.ConnectionError, self._library.SerializationError) as error:
            raise RequestFailed("unreachable") from error
        except self._library.TransportError as error:
            raise RequestFailed(error.status_code, cause_of(error.info)) from error

    def request(self, method: str, path: str, body: Json | None, parameters: Json) -> Json:
        with self._failures():
            return self.client.transport.perform_request(method, path, params=dict(parameters), body=body)

    def bulk(self, actions: list[Json]) -> list[tuple[bool, Json]]:
        with self._failures():
            return list(self._library.helpers.streaming_bulk(self.client, actions, **_BULK))


def connect(address: Address) -> ElasticsearchClient | OpenSearchClient:
    client = ElasticsearchClient(address)
    try:
        client.request("GET", "/", None, {})
    except RequestFailed as failure:
        if failure.status in ("other product", 406):
            client.client.close()
            return OpenSearchClient(address)
        # A key limited to our indices may not ask about the cluster, and minimal builds lack the route.
        if failure.status not in (403, 405, 429):
            raise
    return client
