"""Exact counts from aggregations."""

from collections.abc import Iterator, Sequence

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.protocol import Counts, Selection, merge_spellings

_MOST_BUCKETS = 30_000  # the server's limit is 65,536 a reply
_HASHTAGS_PER_REQUEST = 200
_FILTERS_PER_REQUEST = 500
_EVERY_TERM = 2_000_000_000


def filters_of(selection: Selection) -> list[Json]:
    filters: list[Json] = [{"term": {"terms": term}} for term in selection.terms]
    if selection.hashtag is not None:
        filters.append({"term": {"hashtags": selection.hashtag}})
    period = {name: time for name, time in (("gte", selection.since), ("lte", selection.until)) if time}
    return [*filters, {"range": {"created_at": period}}] if period else filters


def first_copies(selection: Selection) -> Json:
    """Matches one post of each text among the selection's."""
    has_predecessor: Json = {"term": {"is_copy": True}}
    if selection.since:
        has_predecessor = {"range": {"previous_copy_at": {"gte": selection.since}}}
    elif selection.until:
        has_predecessor = {"exists": {"field": "previous_copy_at"}}
    return {"bool": {"must_not": has_predecessor}}


def exact_terms(field: str, size: int, **options: object) -> Json:
    """Counts are exact on several shards when each shard reports all its terms."""
    return {"terms": {"field": field, "size": size, "shard_size": _EVERY_TERM, **options}}


def buckets_of(aggregation: Json) -> list[Json]:
    if aggregation["doc_count_error_upper_bound"]:
        raise TkrError("The server gave approximate counts where exact ones were asked for; check its log.")
    return aggregation["buckets"]


def count_terms(server: Server, index: str, field: str, values: Sequence[str], query: Json) -> list[int]:
    counts = []
    for start in range(0, len(values), _FILTERS_PER_REQUEST):
        filters = [{"term": {field: value}} for value in values[start : start + _FILTERS_PER_REQUEST]]
        reply = server.search(index, query=query, aggs={"each": {"filters": {"filters": filters}}})
        counts += [bucket["doc_count"] for bucket in reply["aggregations"]["each"]["buckets"]]
    return counts


def every_count(server: Server, field: str, filters: list[Json]) -> Iterator[tuple[str, int]]:
    """Each value of the field with the number of matching posts that have it, a page at a time."""
    query = {"bool": {"filter": filters}}
    paging: Json = {"size": _MOST_BUCKETS, "sources": [{"value": {"terms": {"field": field}}}]}
    while True:
        reply = server.search(server.posts, query=query, aggs={"page": {"composite": paging}})
        page = reply["aggregations"]["page"]
        yield from ((bucket["key"]["value"], bucket["doc_count"]) for bucket in page["buckets"])
        if len(page["buckets"]) < paging["size"]:
            return
        paging["after"] = page["after_key"]


def count_concepts(server: Server, selection: Selection) -> Counts:
    filters = filters_of(selection)
    sizes = server.search(
        server.posts,
        query={"bool": {"filter": filters}},
        aggs={"texts": {"filter": first_copies(selection)}},
        track_total_hits=True,
    )
    counted = list(every_count(server, "concepts", [*filters, first_copies(selection)]))
    posts, texts = sizes["hits"]["total"]["value"], sizes["aggregations"]["texts"]["doc_count"]
    return Counts(posts, texts, sum(count for _, count in counted), merge_spellings(counted))


def _by_hashtag(server: Server, hashtags: Sequence[str], of_texts: Json) -> dict[str, Json]:
    texts = {"texts": {"filter": first_copies(Selection()), "aggs": of_texts}}
    each = {
        **exact_terms("hashtags", len(hashtags), include=hashtags, collect_mode="depth_first"),
        "aggs": texts,
    }
    reply = server.search(server.posts, query={"terms": {"hashtags": hashtags}}, aggs={"each": each})
    return {bucket["key"]: bucket for bucket in buckets_of(reply["aggregations"]["each"])}


def _count_together(server: Server, hashtags: Sequence[str]) -> Iterator[tuple[str, Counts]]:
    spellings = {"spellings": exact_terms("concepts", _MOST_BUCKETS)}
    for hashtag, bucket in _by_hashtag(server, hashtags, spellings).items() if hashtags else ():
        counted = [(entry["key"], entry["doc_count"]) for entry in buckets_of(bucket["texts"]["spellings"])]
        total = sum(count for _, count in counted)
        yield (
            hashtag,
            Counts(bucket["doc_count"], bucket["texts"]["doc_count"], total, merge_spellings(counted)),
        )


def count_concepts_of_each(server: Server, hashtags: Sequence[str]) -> Iterator[tuple[str, Counts]]:
    """Each hashtag's counts. Small hashtags share a request; one that could overflow a reply is paged by
    itself."""
    sizes = _by_hashtag(server, hashtags, {"total": {"sum": {"field": "concept_count"}}})
    group: list[str] = []
    buckets = 0
    for hashtag in hashtags:
        if hashtag not in sizes:
            yield hashtag, Counts()
        elif (total := sizes[hashtag]["texts"]["total"]["value"]) > _MOST_BUCKETS:
            yield hashtag, count_concepts(server, Selection(hashtag))
        else:
            if buckets + total > _MOST_BUCKETS or len(group) == _HASHTAGS_PER_REQUEST:
                yield from _count_together(server, group)
                group, buckets = [], 0
            group.append(hashtag)
            buckets += total
    yield from _count_together(server, group)
