"""The store on an Elasticsearch or OpenSearch server."""

from collections import Counter
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from copy import copy

from tkr_search.indexing.batches import batched
from tkr_search.indexing.post import AnalyzedPost, Post
from tkr_search.indexing.stores import protocol
from tkr_search.indexing.stores.elastic import pool, queries, schema, senders
from tkr_search.indexing.stores.elastic.clients import Json, parse_address
from tkr_search.indexing.stores.elastic.lock import WriteLock
from tkr_search.indexing.stores.elastic.queries import first_copies, selection_filters, selection_query
from tkr_search.indexing.stores.elastic.schema import POST_SOURCE, document_id, to_analyzed_post, to_post
from tkr_search.indexing.stores.elastic.server import WRITE_PATIENCE_SECONDS, Refused, Server, in_parts
from tkr_search.indexing.stores.elastic.writer import Sender, SoleWriter, unfinished_rebuild
from tkr_search.indexing.stores.labels import Match, Span
from tkr_search.indexing.stores.protocol import Counts, Hit, Interval, Order, Selection, Size, Stats, Writer
from tkr_search.indexing.text import ANALYSIS_VERSION

_TIME_FORMATS = {"month": "uuuu-MM", "day": "uuuu-MM-dd", "hour": "uuuu-MM-dd'T'HH"}
_TIME_FORMATS["minute"] = "uuuu-MM-dd'T'HH:mm"
_EVERYTHING: Json = {"match_all": {}}
_BEST_FIRST: Json = {"_score": "desc"}
_THEN_BY_TEXT: list[Json] = [{"fingerprint": "asc"}, {"key": "asc"}]
_MOST_CLAUSES = 500  # a server takes 1,024 or more in a query
_IDS_AT_ONCE = 10_000
_ANALYZED = {"excludes": ["labels", "field_names"]}


class ElasticStore:
    # A shard keeps what was removed for its replicas' sake, until it renews their leases, every 30 seconds.
    history_seconds = 35.0

    def __init__(self, url: str, *, create: bool = False) -> None:
        self._server = Server(parse_address(url))
        self.name = self._server.name
        schema.ensure_store(self._server, create)
        self._state()
        self._is_seen_whole = False

    def _state(self) -> Stats:
        if (state := schema.read_state(self._server)) is None:
            raise protocol.missing_store(self.name)
        protocol.require_known_format(self.name, state["format_version"])
        return Stats(**state)

    def _patient_server(self) -> Server:
        server = copy(self._server)
        server.patience = WRITE_PATIENCE_SECONDS
        return server

    @contextmanager
    def writer(self, *, rebuild: bool = False, shared: bool = False) -> Iterator[Writer]:
        if rebuild:
            self.require_writable()
        server = self._patient_server()
        with ExitStack() as held:
            writer: Sender | SoleWriter
            if shared:
                with WriteLock(server) as lock:
                    writer = Sender(server, lock)
                    held.enter_context(writer.lock)
                    lock.renew()  # if it has lapsed, the round may have ended without this sender
            else:
                writer = SoleWriter(server, held.enter_context(WriteLock(server)), rebuild)
            yield writer
            writer.finish()

    def settle(self) -> None:
        if senders.will_another_settle(server := self._patient_server()):
            return
        with WriteLock(server) as lock:
            if senders.is_settling_due(server):
                SoleWriter(server, lock, rebuild=False).finish()

    def require_writable(self) -> None:
        schema.try_every_index(self._server)

    def is_outdated(self) -> bool:
        state = self._state()
        is_old_analysis = schema.REBUILDING < state.analysis_version < ANALYSIS_VERSION
        return state.format_version < protocol.FORMAT_VERSION or is_old_analysis

    def scrub(self) -> str | None:
        """Rewrites every segment that holds a removed document. A flush drops the log and the old files."""
        server = self._patient_server()
        try:
            for index in (server.posts, server.pool, server.meta):
                server.request("PUT", f"{index}/_settings", {"index.merge.policy.expunge_deletes_allowed": 0})
                server.request("POST", f"{index}/_flush", force="true")
                server.request("POST", f"{index}/_forcemerge", only_expunge_deletes="true")
                server.refresh(index)
                server.request("POST", f"{index}/_flush", force="true")
        except Refused as refusal:
            return str(refusal)
        return None

    def snapshot(self) -> AbstractContextManager[object]:
        return nullcontext()

    def stats(self) -> Stats:
        if (stats := self._state()).analysis_version == schema.REBUILDING:
            raise unfinished_rebuild(self.name)
        if not self._is_seen_whole:  # the state would outlive an index that someone deleted
            for index in (self._server.posts, self._server.pool):
                self._server.search(index, query={"match_none": {}})
            self._is_seen_whole = True
        return stats

    def revision(self) -> str:
        state = self._server.request("GET", f"{self._server.meta}/_doc/state")
        return f"{state['_primary_term']}-{state['_seq_no']}"

    def size(self, selection: Selection) -> Size:
        return queries.size(self._server, selection)

    def distinct_texts(self, selection: Selection) -> int:
        return queries.count_matches(self._server, selection, first_copies(self._server, selection))[1]

    def count_labels(self, selection: Selection, span: Span) -> list[tuple[str, int]]:
        query = selection_query(selection.with_labels(Match((span,))))
        return list(queries.every_count(self._server, "labels", query, span))

    def has_label(self, match: Match) -> bool:
        found = self._server.search(self._server.posts, size=1, query=queries.labelled(match), _source=False)
        return bool(found["hits"]["hits"])

    def field_names(self) -> list[str]:
        return [name for name, _ in queries.every_count(self._server, "field_names", _EVERYTHING)]

    def count_concepts(self, selection: Selection, at_least: int) -> Counts:
        if selection.is_whole_hashtag:
            if not selection.hashtag or not (found := pool.read(self._server, [selection.hashtag])):
                return Counts()
            leading = pool.leading_counts(found[selection.hashtag])
            if leading.complete or len(leading.concepts) >= at_least:
                return leading
        return queries.count_concepts(self._server, selection)

    def pool_counts(self, concept_keys: Sequence[str]) -> list[int]:
        return queries.count_terms(self._server, self._server.pool, "concepts", concept_keys, _EVERYTHING)

    def term_counts(self, terms: Sequence[str]) -> list[int]:
        texts = first_copies(self._server, Selection())
        return queries.count_terms(self._server, self._server.posts, "terms", terms, texts)

    def hashtags(self, selection: Selection, limit: int, prefix: str = "") -> list[tuple[str, int]]:
        server = self._server
        if selection.is_everything:
            return pool.largest(server, limit, prefix)
        # In Lucene's regular expressions, text in double quotes is literal. No hashtag holds a quote.
        include = {"include": f'"{prefix.replace(chr(34), " ")}".*'} if prefix else {}
        largest = {"each": queries.exact_terms("hashtags", limit, **include)}
        found = server.search(server.posts, query=selection_query(selection), aggs=largest)["aggregations"]
        return [(each["key"], each["doc_count"]) for each in queries.exact_buckets(found["each"])]

    def count_hashtags(self, selection: Selection) -> Counter[str]:
        return Counter(dict(queries.every_count(self._server, "hashtags", selection_query(selection))))

    def timeline(self, selection: Selection, interval: Interval) -> dict[str, int]:
        def count(unit: protocol.Unit) -> dict[str, int]:
            periods = {"field": "created_at", "calendar_interval": unit, "format": _TIME_FORMATS[unit]}
            return dict(
                queries.every_bucket(self._server, {"date_histogram": periods}, selection_query(selection))
            )

        return protocol.in_zone(count, interval, selection.timezone)

    def search(
        self,
        selection: Selection,
        limit: int,
        *,
        copies: bool = False,
        order: Order = "best",
        offset: int = 0,
    ) -> list[Hit]:
        query = {
            "filter": selection_filters(selection)
            + ([] if copies else [first_copies(self._server, selection)]),
            "should": [
                {"term": {"terms": one}} for term in selection.terms for one in term.split(protocol.EITHER)
            ],
        }
        by_time = {"created_at": "asc" if order == "oldest" else "desc"}
        first = _BEST_FIRST if selection.terms and order == "best" else by_time
        return self._hits(query, [first, *_THEN_BY_TEXT], limit, offset)

    def rank(self, selection: Selection, weights: Mapping[str, int], limit: int) -> list[Hit]:
        query = queries.weighted(
            "terms", weights, [*selection_filters(selection), first_copies(self._server, selection)]
        )
        return self._hits(query, [_BEST_FIRST, *_THEN_BY_TEXT], limit) if weights else []

    def copies(self, selection: Selection, fingerprints: Sequence[str], limit: int) -> list[AnalyzedPost]:
        found: list[AnalyzedPost] = []
        for some in batched(fingerprints, _MOST_CLAUSES):
            weights = {fingerprint: len(some) - at for at, fingerprint in enumerate(some)}
            query = queries.weighted("fingerprint", weights, selection_filters(selection))
            hits = self._hits(query, [_BEST_FIRST, *queries.BY_TIME], limit - len(found))
            found += ((hit.post, hit.analysis) for hit in hits)
        return found

    def _hits(self, query: Json, sort: list[Json], limit: int, offset: int = 0) -> list[Hit]:
        hits = self._server.hits_from(self._server.posts, sort, offset, limit, query={"bool": query})
        return [Hit(*to_analyzed_post(hit["_source"]), hit["_score"] or 0.0) for hit in hits]

    def by_text(self, selection: Selection) -> Generator[AnalyzedPost, None, None]:
        order = [{"fingerprint": "asc"}, *queries.BY_TIME]
        hits = self._server.every_hit(
            self._server.posts, order, query=selection_query(selection), _source=_ANALYZED
        )
        return (to_analyzed_post(hit["_source"]) for hit in hits)

    def find(self, ids: Collection[str] = (), keys: Collection[str] = ()) -> list[Post]:
        return [post for post, _ in self.look_up(ids, keys, ())]

    def look_up(
        self, ids: Collection[str], keys: Collection[str], labels: Collection[str]
    ) -> list[AnalyzedPost]:
        server = self._server

        def having(values: list[tuple[str, str]]) -> list[Json]:
            either = [
                {"terms": {field: [value for own, value in values if own == field]}}
                for field in ("id", "labels")
            ]
            query = {"bool": {"filter": {"bool": {"should": either}}}}
            return list(server.every_hit(server.posts, [{"key": "asc"}], query=query, _source=_ANALYZED))

        sought = [*(("id", id) for id in ids), *(("labels", label) for label in labels)]
        found = {
            hit["_id"]: hit["_source"] for part in in_parts(sought, _IDS_AT_ONCE, having) for hit in part
        }
        found |= server.documents(server.posts, list(map(document_id, keys)))
        return list(map(to_analyzed_post, found.values()))

    def scan(self, selection: Selection = protocol.EVERYTHING) -> Iterator[Post]:
        query = selection_query(selection)
        hits = self._server.every_hit(self._server.posts, [{"key": "asc"}], query=query, _source=POST_SOURCE)
        return (to_post(hit["_source"]) for hit in hits)

    def close(self) -> None:
        self._server.close()
