"""Selections in the server's query language, and exact counts from aggregations."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.server import Server, in_parts
from tkr_search.indexing.stores.labels import Match, Span
from tkr_search.indexing.stores.protocol import (
    EITHER,
    Clause,
    Counts,
    Group,
    Selection,
    Size,
    merge_spellings,
)

BY_TIME: list[Json] = [{"created_at": {"order": "asc", "missing": "_first"}}, {"key": "asc"}]
_VALUES_PER_CLAUSE = 10_000
_MOST_BUCKETS = 30_000  # the server's limit is 65,536 a reply
_FIRST_BUCKETS = 1000
_HASHTAGS_PER_REQUEST = 200
_FILTERS_PER_REQUEST = 500
_EVERY_TERM = 2_000_000_000


def _match_any(queries: list[Json]) -> Json:
    return {"bool": {"should": queries, "minimum_should_match": 1}} if queries else {"match_none": {}}


def labelled(match: Match) -> Json:
    spans = _match_any([{"range": {"labels": {"gte": low, "lt": high}}} for low, high in match.spans])
    return spans if match.wanted else {"bool": {"must_not": spans}}


def _meeting(clause: Clause) -> Json:
    if isinstance(clause, Group):
        parts = list(map(_meeting, clause.parts))
        return {"bool": {{"all": "filter", "any": "should", "none": "must_not"}[clause.needs]: parts}}
    if clause.texts is None:
        return selection_query(Selection(terms=clause.terms))
    return _match_any(
        [{"terms": {"fingerprint": some}} for some in batched(clause.texts, _VALUES_PER_CLAUSE)]
    )


def selection_filters(selection: Selection) -> list[Json]:
    filters: list[Json] = [{"terms": {"terms": term.split(EITHER)}} for term in selection.terms]
    filters += [*map(labelled, selection.labels), *map(_meeting, selection.clauses)]
    if selection.hashtag is not None:
        filters.append({"term": {"hashtags": selection.hashtag}})
    if selection.concepts:
        filters.append({"terms": {"concepts": selection.concepts}})
    period = {name: time for name, time in (("gte", selection.since), ("lte", selection.until)) if time}
    return [*filters, {"range": {"created_at": period}}] if period else filters


def selection_query(selection: Selection, *more: Json) -> Json:
    return {"bool": {"filter": [*selection_filters(selection), *more]}}


def weighted(field: str, weights: Mapping[str, int], filters: list[Json]) -> Json:
    """Matches a document with any of the values in `field`, and scores it the sum of their weights."""
    either = [
        {"constant_score": {"filter": {"terms": {field: value.split(EITHER)}}, "boost": weight}}
        for value, weight in weights.items()
    ]
    return {"filter": filters, "should": either, "minimum_should_match": 1}


def _has_predecessor(selection: Selection) -> Json:
    if selection.since:
        return {"range": {"previous_copy_at": {"gte": selection.since}}}
    return {"exists": {"field": "previous_copy_at"}} if selection.until else {"term": {"is_copy": True}}


def first_copies(server: Server, selection: Selection) -> Json:
    """A query that matches, among the selection's posts, the earliest of each text.

    That is the one with no copy before it in the period, unless labels leave that one out.
    """
    first: Json = {"bool": {"must_not": _has_predecessor(selection)}}
    if all(match.keeps_copies_together for match in selection.labels):
        return first
    later = selection_query(selection, _has_predecessor(selection))
    earliest: dict[str, str] = {}
    for hit in server.every_hit(server.posts, [{"fingerprint": "asc"}, *BY_TIME], query=later, _source=False):
        earliest.setdefault(hit["sort"][0], hit["_id"])

    def with_a_first(texts: list[str]) -> list[Json]:
        query = selection_query(selection, first, {"terms": {"fingerprint": texts}})
        return list(server.every_hit(server.posts, [{"fingerprint": "asc"}], query=query, _source=False))

    for hits in in_parts(list(earliest), _VALUES_PER_CLAUSE, with_a_first):
        for hit in hits:
            earliest.pop(hit["sort"][0], None)
    return _match_any(
        [first, *({"ids": {"values": ids}} for ids in batched(earliest.values(), _VALUES_PER_CLAUSE))]
    )


def exact_terms(field: str, size: int, **options: object) -> Json:
    """A `terms` aggregation that is exact on several shards, because each reports all its terms."""
    return {"terms": {"field": field, "size": size, "shard_size": _EVERY_TERM, **options}}


def exact_buckets(aggregation: Json) -> list[Json]:
    if aggregation.get("doc_count_error_upper_bound"):
        raise TkrError("The server gave approximate counts where exact ones were asked for; check its log.")
    return aggregation["buckets"]


def count_terms(server: Server, index: str, field: str, values: Sequence[str], query: Json) -> list[int]:
    """For each of the values, the number of matching documents that have it in the field."""

    def count(some: list[str]) -> list[Json]:
        each = {"filters": {"filters": [{"term": {field: value}} for value in some]}}
        return server.search(index, query=query, aggs={"each": each})["aggregations"]["each"]["buckets"]

    return [bucket["doc_count"] for part in in_parts(values, _FILTERS_PER_REQUEST, count) for bucket in part]


def every_bucket(
    server: Server, source: Json, query: Json, after: str | None = None
) -> Iterator[tuple[str, int]]:
    """Each value of a `composite` source in order, with its number of matching posts.

    A reader that starts `after` a value mostly stops soon, so its first page is short.
    """
    paging: Json = {"size": _MOST_BUCKETS, "sources": [{"value": source}]}
    if after is not None:
        paging |= {"size": min(_FIRST_BUCKETS, _MOST_BUCKETS), "after": {"value": after}}
    while True:
        page = server.search(server.posts, query=query, aggs={"page": {"composite": paging}})
        buckets = page["aggregations"]["page"]["buckets"]
        yield from ((bucket["key"]["value"], bucket["doc_count"]) for bucket in buckets)
        if len(buckets) < paging["size"]:
            return
        paging |= {"size": _MOST_BUCKETS, "after": buckets[-1]["key"]}


def every_count(
    server: Server, field: str, query: Json, span: Span | None = None
) -> Iterator[tuple[str, int]]:
    """Each value of the field, or each within the span, with the number of matching posts that have it."""
    counts = every_bucket(server, {"terms": {"field": field}}, query, span and span[0][:-1])
    if not span:
        return counts
    return (each for each in takewhile(lambda each: each[0] < span[1], counts) if each[0] >= span[0])


def count_matches(server: Server, selection: Selection, *filters: Json) -> list[int]:
    """The number of the selection's posts, and of those among them that match each of `filters`."""
    each = {"each": {"filters": {"filters": filters}}}
    reply = server.search(server.posts, query=selection_query(selection), aggs=each, track_total_hits=True)
    return [
        reply["hits"]["total"]["value"],
        *(b["doc_count"] for b in reply["aggregations"]["each"]["buckets"]),
    ]


def size(server: Server, selection: Selection) -> Size:
    having = ({"exists": {"field": field}} for field in ("created_at", "hashtags"))
    return Size._make(count_matches(server, selection, *having))


def count_concepts(server: Server, selection: Selection) -> Counts:
    first = first_copies(server, selection)
    posts, texts = count_matches(server, selection, first)
    counted = list(every_count(server, "concepts", selection_query(selection, first)))
    return Counts(posts, texts, sum(count for _, count in counted), merge_spellings(counted))


def _by_hashtag(server: Server, hashtags: Sequence[str], text_aggregations: Json) -> dict[str, Json]:
    texts = {"texts": {"filter": first_copies(server, Selection()), "aggs": text_aggregations}}
    each = {
        **exact_terms("hashtags", len(hashtags), include=hashtags, collect_mode="depth_first"),
        "aggs": texts,
    }
    reply = server.search(server.posts, query={"terms": {"hashtags": hashtags}}, aggs={"each": each})
    return {bucket["key"]: bucket for bucket in exact_buckets(reply["aggregations"]["each"])}


def _count_together(server: Server, hashtags: Sequence[str]) -> Iterator[tuple[str, Counts]]:
    spellings = {"spellings": exact_terms("concepts", _MOST_BUCKETS)}
    for hashtag, bucket in _by_hashtag(server, hashtags, spellings).items() if hashtags else ():
        counted = [
            (entry["key"], entry["doc_count"]) for entry in exact_buckets(bucket["texts"]["spellings"])
        ]
        total = sum(count for _, count in counted)
        yield (
            hashtag,
            Counts(bucket["doc_count"], bucket["texts"]["doc_count"], total, merge_spellings(counted)),
        )


def concepts_by_hashtag(server: Server, hashtags: Sequence[str]) -> Iterator[tuple[str, Counts]]:
    """Each hashtag with its concept counts.

    Small hashtags share a request; one that could overflow a reply is paged by itself.
    """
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
