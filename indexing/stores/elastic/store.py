"""The store on an Elasticsearch or OpenSearch server."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import copy

from tkr_search.indexing.batches import batched
from tkr_search.indexing.post import AnalyzedPost, Post
from tkr_search.indexing.stores.elastic import counting, schema
from tkr_search.indexing.stores.elastic.address import parse_address
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.lock import WriteLock
from tkr_search.indexing.stores.elastic.server import WRITE_PATIENCE_SECONDS, Server
from tkr_search.indexing.stores.elastic.writer import ElasticWriter, unfinished_rebuild
from tkr_search.indexing.stores.protocol import (
    ConceptCount,
    Counts,
    Hit,
    Interval,
    Selection,
    Stats,
    Writer,
    missing_store,
    require_known_format,
)

_TIME_FORMATS = {"month": "uuuu-MM", "day": "uuuu-MM-dd", "hour": "uuuu-MM-dd'T'HH"}
_EVERYTHING: Json = {"match_all": {}}
_BEST_FIRST: Json = {"_score": "desc"}
_MOST_CLAUSES = 500  # a server takes 1,024 or more in a query


def _weighted(field: str, weights: Mapping[str, int], filters: list[Json]) -> Json:
    """Matches a document with any of the values in `field`, and scores it the sum of their weights."""
    either = [
        {"constant_score": {"filter": {"term": {field: value}}, "boost": weight}}
        for value, weight in weights.items()
    ]
    return {"filter": filters, "should": either, "minimum_should_match": 1}


class ElasticStore:
    def __init__(self, url: str, *, create: bool = False) -> None:
        self._server = Server(parse_address(url))
        self.name = self._server.name
        if create and schema.read_state(self._server) is None:
            schema.create_store(self._server)
        self._state()

    def _state(self) -> Stats:
        if (state := schema.read_state(self._server)) is None:
            raise missing_store(self.name)
        require_known_format(self.name, state["format_version"], schema.FORMAT_VERSION)
        return Stats(**state)

    @contextmanager
    def writer(self, *, rebuild: bool = False) -> Iterator[Writer]:
        server = copy(self._server)
        server.patience = WRITE_PATIENCE_SECONDS
        lock = WriteLock(server)
        lock.acquire()
        try:
            writer = ElasticWriter(server, lock, rebuild)
            yield writer
            writer.finish()
        finally:
            server.patience = 0
            lock.release()

    def snapshot(self) -> AbstractContextManager[object]:
        return nullcontext()

    def stats(self) -> Stats:
        if (stats := self._state()).analysis_version == schema.REBUILDING:
            raise unfinished_rebuild(self.name)
        return stats

    def count_concepts(self, selection: Selection, at_least: int) -> Counts:
        if selection.is_whole_hashtag:
            if not selection.hashtag or not (
                found := self._server.documents(self._server.pool, [selection.hashtag])
            ):
                return Counts()
            posts, leading = found[selection.hashtag]["posts"], found[selection.hashtag]["leading"]
            if leading["complete"] or len(leading["concepts"]) >= at_least:
                concepts = list(map(ConceptCount._make, leading["concepts"]))
                return Counts(posts, leading["texts"], leading["total"], concepts, leading["complete"])
        return counting.count_concepts(self._server, selection)

    def pool_counts(self, concept_keys: Sequence[str]) -> list[int]:
        return counting.count_terms(self._server, self._server.pool, "concepts", concept_keys, _EVERYTHING)

    def term_counts(self, terms: Sequence[str]) -> list[int]:
        texts = counting.first_copies(Selection())
        return counting.count_terms(self._server, self._server.posts, "terms", terms, texts)

    def hashtags(self, selection: Selection, limit: int, prefix: str = "") -> list[tuple[str, int]]:
        server = self._server
        if selection == Selection():
            query = {"prefix": {"hashtag": prefix}} if prefix else _EVERYTHING
            order = [{"posts": "desc"}, {"hashtag": "asc"}]
            hits = server.search(server.pool, size=limit, query=query, sort=order, _source=False)["hits"][
                "hits"
            ]
            return [(hit["_id"], hit["sort"][0]) for hit in hits]
        # In Lucene's regular expressions, text in double quotes is literal. No hashtag holds a quote.
        include = {"include": f'"{prefix.replace(chr(34), " ")}".*'} if prefix else {}
        reply = server.search(
            server.posts,
            query={"bool": {"filter": counting.filters_of(selection)}},
            aggs={"each": counting.exact_terms("hashtags", limit, **include)},
        )
        return [
            (bucket["key"], bucket["doc_count"])
            for bucket in counting.buckets_of(reply["aggregations"]["each"])
        ]

    def count_hashtags(self, selection: Selection) -> Counter[str]:
        return Counter(dict(counting.every_count(self._server, "hashtags", counting.filters_of(selection))))

    def timeline(self, selection: Selection, interval: Interval) -> dict[str, int]:
        periods = {"calendar_interval": interval, "format": _TIME_FORMATS[interval], "min_doc_count": 1}
        reply = self._server.search(
            self._server.posts,
            query={"bool": {"filter": counting.filters_of(selection)}},
            aggs={"each": {"date_histogram": {"field": "created_at", **periods}}},
        )
        return {
            bucket["key_as_string"]: bucket["doc_count"]
            for bucket in reply["aggregations"]["each"]["buckets"]
        }

    def search(
        self, selection: Selection, limit: int, *, copies: bool = False, newest_first: bool = False
    ) -> list[Hit]:
        query = {
            "filter": counting.filters_of(selection) + ([] if copies else [counting.first_copies(selection)]),
            "should": [{"term": {"terms": term}} for term in selection.terms],
        }
        first = _BEST_FIRST if selection.terms and not newest_first else {"created_at": "desc"}
        return self._hits(query, [first, {"fingerprint": "asc"}], limit)

    def rank(self, selection: Selection, weights: Mapping[str, int], limit: int) -> list[Hit]:
        filters = [*counting.filters_of(selection), counting.first_copies(selection)]
        query = _weighted("terms", weights, filters)
        return self._hits(query, [_BEST_FIRST, {"fingerprint": "asc"}], limit) if weights else []

    def copies(self, selection: Selection, fingerprints: Sequence[str], limit: int) -> list[AnalyzedPost]:
        found: list[AnalyzedPost] = []
        order = [_BEST_FIRST, {"created_at": {"order": "asc", "missing": "_first"}}]
        for some in batched(fingerprints, _MOST_CLAUSES):
            weights = {fingerprint: len(some) - at for at, fingerprint in enumerate(some)}
            query = _weighted("fingerprint", weights, counting.filters_of(selection))
            found += ((hit.post, hit.analysis) for hit in self._hits(query, order, limit - len(found)))
        return found

    def _hits(self, query: Json, order: list[Json], limit: int) -> list[Hit]:
        sort = [*order, {"key": "asc"}]
        hits = self._server.search(self._server.posts, size=limit, query={"bool": query}, sort=sort)["hits"]
        return [Hit(*schema.to_analyzed_post(hit["_source"]), hit["_score"] or 0.0) for hit in hits["hits"]]

    def scan(self) -> Iterator[Post]:
        hits = self._server.every_hit(self._server.posts, [{"key": "asc"}], _source=list(Post._fields))
        return (schema.to_post(hit["_source"]) for hit in hits)

    def close(self) -> None:
        self._server.close()
