"""Selections in the server's query language."""

from collections.abc import Mapping

from tkr_search.indexing.batches import batched
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.server import Server, in_parts
from tkr_search.indexing.stores.labels import Match
from tkr_search.indexing.stores.protocol import EITHER, Selection

BY_TIME: list[Json] = [{"created_at": {"order": "asc", "missing": "_first"}}, {"key": "asc"}]
_VALUES_PER_CLAUSE = 10_000


def match_any(queries: list[Json]) -> Json:
    return {"bool": {"should": queries, "minimum_should_match": 1}} if queries else {"match_none": {}}


def labelled(match: Match) -> Json:
    spans = match_any([{"range": {"labels": {"gte": low, "lt": high}}} for low, high in match.spans])
    return spans if match.wanted else {"bool": {"must_not": spans}}


def selection_filters(selection: Selection) -> list[Json]:
    filters: list[Json] = [{"terms": {"terms": term.split(EITHER)}} for term in selection.terms]
    filters += map(labelled, selection.labels)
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
        {"constant_score": {"filter": {"term": {field: value}}, "boost": weight}}
        for value, weight in weights.items()
    ]
    return {"filter": filters, "should": either, "minimum_should_match": 1}


def _has_predecessor(selection: Selection) -> Json:
    if selection.since:
        return {"range": {"previous_copy_at": {"gte": selection.since}}}
    return {"exists": {"field": "previous_copy_at"}} if selection.until else {"term": {"is_copy": True}}


def first_copies(server: Server, selection: Selection) -> Json:
    """Among the selection's posts, matches the earliest of each text.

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
    return match_any(
        [first, *({"ids": {"values": ids}} for ids in batched(earliest.values(), _VALUES_PER_CLAUSE))]
    )
