"""The three indices of a store, and the documents in them."""

import os

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Analysis, AnalyzedPost, Post, digest
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.protocol import Stats, author_key
from tkr_search.indexing.text import ANALYSIS_VERSION

FORMAT_VERSION = 1
REBUILDING = 0  # in place of the analysis version, while posts of two analyses are mixed

_KEPT_ONLY = {"type": "text", "index": False}
_LOOKED_UP = {"type": "keyword", "doc_values": False, "ignore_above": 8000}

_POSTS: Json = {
    "dynamic": "strict",
    "properties": {
        "key": {"type": "keyword"},
        "id": _LOOKED_UP,
        "text": _KEPT_ONLY,
        "author": _KEPT_ONLY,
        "author_key": _LOOKED_UP,
        "created_at": {"type": "date"},
        "lang": _KEPT_ONLY,
        "platform_id": _LOOKED_UP,
        "fingerprint": {"type": "keyword"},
        "hashtags": {"type": "keyword"},
        "concepts": {"type": "keyword", "index": False},
        "concept_count": {"type": "integer", "index": False},
        "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        # The copies of a text form a chain in order of time. Counting the posts that have no
        # predecessor within a period counts each text of that period exactly once.
        "is_copy": {"type": "boolean"},
        "previous_copy_at": {"type": "date"},
    },
}
# A document for each hashtag. `leading` holds its most frequent concepts, ready to rank.
_POOL: Json = {
    "dynamic": "strict",
    "_source": {"excludes": ["concepts"]},
    "properties": {
        "hashtag": {"type": "keyword"},
        "posts": {"type": "long"},
        "concepts": {"type": "keyword", "doc_values": False},
        "leading": {"type": "object", "enabled": False},
    },
}
# The store's state, the writer's lock and its journal, all fetched by id.
_META: Json = {"enabled": False}


def _setting(name: str) -> int | None:
    value = os.environ.get(name)
    if value and not value.isdecimal():
        raise TkrError(f"{name} must be a whole number, not {value!r}.")
    return int(value) if value else None


def create_index(server: Server, index: str) -> None:
    mappings = {server.posts: _POSTS, server.pool: _POOL, server.meta: _META}[index]
    replicas = _setting("TKR_ES_REPLICAS")
    settings = {
        "number_of_shards": 1 if index == server.meta else _setting("TKR_ES_SHARDS") or 1,
        **({"auto_expand_replicas": "0-1"} if replicas is None else {"number_of_replicas": replicas}),
    }
    marked = {**mappings, "_meta": {"owner": "tkr-search"}}
    # A 400 may mean that another writer made it just now; reading the mapping back tells.
    server.request("PUT", index, {"settings": settings, "mappings": marked}, allow=[400])
    found = server.request("GET", f"{index}/_mapping", allow=[404])
    if not found:
        server.request("PUT", index, {"settings": settings, "mappings": marked})
    elif found.get(index, {}).get("mappings", {}).get("_meta") != marked["_meta"]:
        raise TkrError(f"The index {index} belongs to something else; choose another NAME for the store.")


def create_store(server: Server) -> None:
    for index in (server.posts, server.pool, server.meta):
        create_index(server, index)
    empty = Stats(0, 0, 0, FORMAT_VERSION, ANALYSIS_VERSION)
    server.request("PUT", f"{server.meta}/_create/state", empty._asdict(), allow=[409])


def read_state(server: Server) -> Json | None:
    return server.request("GET", f"{server.meta}/_doc/state", allow=[404]).get("_source")


def document_id(post: Post) -> str:
    return digest(post.key)  # an _id holds at most 512 bytes


def to_document(key: str, post: Post, analysis: Analysis) -> Json:
    fields: Json = {
        "key": key,
        "author_key": author_key(post.author),
        "concept_count": len(analysis.concepts),
    }
    fields.update(zip(Post._fields + Analysis._fields, post + analysis, strict=True))
    return {name: value for name, value in fields.items() if value is not None}


def to_post(document: Json) -> Post:
    return Post._make(map(document.get, Post._fields))


def to_analyzed_post(document: Json) -> AnalyzedPost:
    hashtags, concepts = tuple(document["hashtags"]), tuple(document["concepts"])
    return to_post(document), Analysis(document["fingerprint"], hashtags, concepts, document["terms"])
