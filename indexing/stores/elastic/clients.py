"""A server's address and login, and the clients of Elasticsearch and OpenSearch behind one interface."""

import logging
import os
import re
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

from tkr_search.indexing.errors import TkrError

_HOST = r"(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d{1,5})?"
_URL = re.compile(
    rf"(?P<scheme>https?)://(?:(?P<user>[^:]*):(?P<password>.*)@)?(?P<hosts>{_HOST}(?:,{_HOST})*)"
    r"(?P<path>(?:/[\w.-]+)*)/(?P<prefix>[a-z0-9][a-z0-9_.-]{0,200})/?"
)
T = TypeVar("T")
Json = dict[str, Any]
TIMEOUT_SECONDS = 120.0
_BULK: Json = {"chunk_size": 5000, "max_chunk_bytes": 20 << 20, "raise_on_error": False}
_BULK["filter_path"] = "items.*.status,items.*.error"


@dataclass(frozen=True)
class Address:
    name: str
    nodes: list[str]
    prefix: str
    ca_certificate: str | None
    login: tuple[str, str] | None = field(repr=False)
    api_key: str | None = field(repr=False)


def parse_address(url: str) -> Address:
    """Reads a store's URL, and the TKR_ES_ variables for logging in."""
    if not (parts := _URL.fullmatch(url)):  # not echoed, since it may hold a password
        raise TkrError("Write a server's store as http(s)://HOST:PORT/NAME, with NAME of a-z, 0-9, - and _.")
    scheme, path = parts["scheme"], parts["path"]
    default_port = 443 if scheme == "https" else 80
    hosts = [
        host if re.search(r":\d+$", host) else f"{host}:{default_port}" for host in parts["hosts"].split(",")
    ]
    user = unquote(parts["user"] or "") or os.environ.get("TKR_ES_USER") or "elastic"
    password = unquote(parts["password"] or "") or os.environ.get("TKR_ES_PASSWORD")
    certificate = os.environ.get("TKR_ES_CA_CERT") if scheme == "https" else None
    if certificate and not Path(certificate).exists():
        raise TkrError(f"TKR_ES_CA_CERT names {certificate}, which does not exist; name the CA's PEM file.")
    api_key = os.environ.get("TKR_ES_API_KEY", "").strip()
    if not re.fullmatch(r"[!-~]*", api_key):
        raise TkrError(
            "TKR_ES_API_KEY holds spaces or other stray characters; give the key's `encoded` form."
        )
    return Address(
        name=f"{scheme}://{parts['hosts']}{path}/{parts['prefix']}",
        nodes=[f"{scheme}://{host}{path}" for host in hosts],
        prefix=parts["prefix"],
        ca_certificate=certificate or None,
        login=(user, password) if password and not api_key else None,
        api_key=api_key or None,
    )


class RequestFailed(Exception):
    """A failure of either client.

    `status` is the HTTP status, or "unreachable" or "tls" where no reply came.
    """

    def __init__(self, status: int | str, cause: str = "") -> None:
        self.status = status
        self.cause = cause


def error_cause(reply: Any) -> str:
    """A reply's error with its root cause, without which "all shards failed" explains nothing."""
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


class _ElasticsearchClient:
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


class _OpenSearchClient:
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
    """The client for whichever product the server is.

    It starts as Elasticsearch's, and changes when a reply shows another product. It never asks which the
    server is, since a user limited to our indices may not.
    """

    def __init__(self, address: Address) -> None:
        self._address = address
        self._official: _ElasticsearchClient | _OpenSearchClient = _ElasticsearchClient(address)

    def call(self, send: Callable[[_ElasticsearchClient | _OpenSearchClient], T]) -> T:
        official = self._official
        try:
            return send(official)
        except RequestFailed as failure:
            if failure.status not in ("other product", 406) or isinstance(official, _OpenSearchClient):
                raise
        self._official = _OpenSearchClient(self._address)
        return send(self._official)

    def close(self) -> None:
        self._official.client.close()
