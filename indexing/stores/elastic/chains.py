"""Links the copies of each text in order of time. Doing it twice does no harm."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby

from tkr_search.indexing.batches import batched
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.lock import version
from tkr_search.indexing.stores.elastic.queries import BY_TIME, exact_buckets, exact_terms
from tkr_search.indexing.stores.elastic.server import Server, in_parts

_PER_REQUEST = 10_000
_FIRST_LINK: Json = {"is_copy": None, "previous_copy_at": None}

Write = Callable[[list[Json]], object]


def _each_text(fingerprints: Sequence[str], **options: object) -> Json:
    return exact_terms("fingerprint", len(fingerprints), execution_hint="map", **options)


def _texts_with_copies(server: Server, fingerprints: list[str]) -> dict[str, int]:
    """Texts with several posts, and those whose one remaining post is still marked as a copy."""
    found = server.search(
        server.posts,
        query={"terms": {"fingerprint": fingerprints}},
        aggs={
            "several": _each_text(fingerprints, min_doc_count=2),
            "marked": {"filter": {"term": {"is_copy": True}}, "aggs": {"texts": _each_text(fingerprints)}},
        },
    )["aggregations"]
    buckets = exact_buckets(found["marked"]["texts"]) + exact_buckets(found["several"])
    return {bucket["key"]: bucket["doc_count"] for bucket in buckets}


def _links_after(server: Server, texts: Json, fingerprints: list[str], late: Json) -> dict[str, Json]:
    """For each text that has posts before the `late` ones, the link that the first late one needs."""
    last = {"last": {"max": {"field": "created_at", "format": "strict_date_time_no_millis"}}}
    query = {"bool": {"filter": texts, "must_not": late}}
    reply = server.search(server.posts, query=query, aggs={"each": _each_text(fingerprints) | {"aggs": last}})
    return {
        bucket["key"]: {"is_copy": True, "previous_copy_at": bucket["last"].get("value_as_string")}
        for bucket in exact_buckets(reply["aggregations"]["each"])
    }


def _relinks(server: Server, since: str, fingerprints: list[str]) -> Iterator[Json]:
    query: Json = {"terms": {"fingerprint": fingerprints}}
    links = {}
    if since:
        late = {"range": {"created_at": {"gte": since}}}
        links = _links_after(server, query, fingerprints, late)
        query = {"bool": {"filter": [query, late]}}
    order, source = [{"fingerprint": "asc"}, *BY_TIME], ["created_at", *_FIRST_LINK]
    hits = server.every_hit(server.posts, order, query=query, _source=source, seq_no_primary_term=True)
    for text, copies in groupby(hits, key=lambda hit: hit["sort"][0]):
        link = links.get(text, _FIRST_LINK)
        for hit in copies:
            if any(hit["_source"].get(name) != value for name, value in link.items()):
                # If another sender has changed the post since, its text is linked anew after the round.
                update = {"_op_type": "update", "_index": server.posts, "_id": hit["_id"], "doc": link}
                yield update | version(hit)
            link = {"is_copy": True, "previous_copy_at": hit["_source"].get("created_at")}


def link_copies(server: Server, fingerprints: Sequence[str], since: str, write: Write) -> dict[str, int]:
    """Mends the chains from the time `since` on, or whole if that is empty.

    Returns the number of posts of each text that has several.
    """

    def relink(some: list[str]) -> None:
        for actions in batched(_relinks(server, since, some), _PER_REQUEST):
            write(actions)

    copied: dict[str, int] = {}
    for part in in_parts(fingerprints, _PER_REQUEST, partial(_texts_with_copies, server)):
        copied |= part
    list(in_parts(copied, _PER_REQUEST, relink))
    return copied
