"""The three indices of a store, and the documents that hold posts."""

import os

import orjson

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import PARTS, Analysis, AnalyzedPost, Post, digest, field_key
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.server import Refused, Server
from tkr_search.indexing.stores.protocol import FORMAT_VERSION, Stats, Unwritable
from tkr_search.indexing.stores.rows import Row, split_list
from tkr_search.indexing.text import ANALYSIS_VERSION

REBUILDING = 0  # in place of the analysis version, while posts of two analyses are mixed

_KEPT_ONLY = {"type": "text", "index": False}
_OWNER = {"owner": "tkr-search"}
_NOT_PARSED = {"type": "object", "enabled": False}
_LOOKED_UP = {"type": "keyword", "doc_values": False, "ignore_above": 8000}

_POSTS: Json = {
    "dynamic": "strict",
    "properties": {
        "key": {"type": "keyword"},
        "id": _LOOKED_UP,
        "text": _KEPT_ONLY,
        "author": _KEPT_ONLY,
        "created_at": {"type": "date"},
        "lang": _KEPT_ONLY,
        "platform_id": _LOOKED_UP,
        # However many fields posts have, these three hold them.
        "details": _NOT_PARSED,
        "labels": {"type": "keyword"},
        "field_names": {"type": "keyword"},
        "fingerprint": {"type": "keyword"},
        "hashtags": {"type": "keyword"},
        "concepts": {"type": "keyword", "index": False},
        "concept_count": {"type": "integer", "index": False},
        "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        # The copies of a text form a chain in order of time. Counting the posts that have no
        # predecessor within a period counts each text of that period exactly once.
        "is_copy": {"type": "boolean"},
        "previous_copy_at": {"type": "date"},
        # By this a writer knows its own document, when the reply to its write was lost.
        "stamp": _KEPT_ONLY,
    },
}
# pool.py describes its documents.
_POOL: Json = {
    "dynamic": "strict",
    "properties": {
        "hashtag": {"type": "keyword"},
        "posts": {"type": "long"},
        "concepts": {"type": "keyword", "doc_values": False},
        "key": {"type": "keyword"},
        "part_of": {"type": "keyword"},
        "leading": _NOT_PARSED,
    },
}
# The store's state, locks, journals and notes, all fetched by id.
_META: Json = {"enabled": False}
POST_SOURCE = [*PARTS, "details"]


def _setting(name: str) -> int | None:
    value = os.environ.get(name)
    if value and not value.isdecimal():
        raise TkrError(f"{name} must be a whole number, not {value!r}.")
    return int(value) if value else None


def _exists(server: Server, index: str) -> bool:
    """Whether the index exists. Raises if it is another program's."""
    found = server.request("GET", f"{index}/_mapping", allow=[404])
    if found and found.get(index, {}).get("mappings", {}).get("_meta") != _OWNER:
        raise TkrError(f"The index {index} belongs to something else; choose another NAME for the store.")
    return bool(found)


def create_index(server: Server, index: str) -> None:
    mappings = {server.posts: _POSTS, server.pool: _POOL, server.meta: _META}[index] | {"_meta": _OWNER}
    replicas = _setting("TKR_ES_REPLICAS")
    settings = {
        "number_of_shards": 1 if index == server.meta else _setting("TKR_ES_SHARDS") or 1,
        **({"auto_expand_replicas": "0-1"} if replicas is None else {"number_of_replicas": replicas}),
    }
    try:
        server.request("PUT", index, {"settings": settings, "mappings": mappings})
    except Refused as refusal:
        if refusal.status == 400 and "serverless" in refusal.cause:  # it sets the shards itself
            server.request("PUT", index, {"mappings": mappings}, allow=[400])
        if refusal.status != 400 or not _exists(server, index):  # another writer may have made it just now
            raise


def try_every_index(server: Server) -> None:
    """Tries a write to each index, and raises Unwritable if one refuses.

    A rebuild that stopped midway would leave no counts. The posts' mapping gains any fields that it lacks.
    """
    try:
        for index in (server.posts, server.pool, server.meta):
            if _exists(server, index):
                server.request("DELETE", f"{index}/_doc/%23", allow=[404])
        server.request("PUT", f"{server.posts}/_mapping", _POSTS | {"_meta": _OWNER})
    except Refused as refusal:
        if refusal.status in (403, 405, 429):
            raise Unwritable(str(refusal)) from refusal
        raise


def read_state(server: Server) -> Json | None:
    return server.request("GET", f"{server.meta}/_doc/state", allow=[404]).get("_source")


def ensure_store(server: Server, create: bool) -> None:
    """Creates missing indices and the state.

    Posts that are there without a state are marked for a rebuild.
    """
    if "format_version" in (read_state(server) or {}):
        return
    exists = {index: _exists(server, index) for index in (server.posts, server.pool, server.meta)}
    has_posts = exists[server.posts] and server.search(server.posts, size=1, _source=False)["hits"]["hits"]
    if not (create or has_posts):
        return
    for index in exists:
        if not exists[index]:
            create_index(server, index)
    state = Stats(0, 0, 0, FORMAT_VERSION, REBUILDING if has_posts else ANALYSIS_VERSION, not has_posts)
    server.request("PUT", f"{server.meta}/_create/state", state._asdict(), allow=[409])


def document_id(key: str) -> str:
    return digest(key)  # an _id holds at most 512 bytes


def to_document(row: Row) -> Json:
    details, concepts = orjson.loads(row.values[-1]), split_list(row.concepts)
    fields: Json = {
        "key": document_id(row.key),
        "details": details,
        "labels": row.labels,
        "field_names": list(map(field_key, details.get("fields", ()))),
        "fingerprint": row.fingerprint,
        "hashtags": split_list(row.hashtags),
        "concepts": concepts,
        "concept_count": len(concepts),
        "terms": row.terms,
    }
    fields.update(zip(PARTS, row.values, strict=False))
    return {name: value for name, value in fields.items() if value is not None}


def to_post(document: Json) -> Post:
    return Post.from_stored(map(document.get, PARTS), document.get("details", {}))


def to_analyzed_post(document: Json) -> AnalyzedPost:
    hashtags, concepts = tuple(document["hashtags"]), tuple(document["concepts"])
    return to_post(document), Analysis(document["fingerprint"], hashtags, concepts, document["terms"])
