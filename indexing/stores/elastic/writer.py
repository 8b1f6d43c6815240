"""The writer for a server, which has no transactions. The journal keeps the counts exact."""

from collections.abc import Collection, Sequence

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import AnalyzedPost, Post, reconciled
from tkr_search.indexing.stores.elastic import pool, schema
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.journal import Journal
from tkr_search.indexing.stores.elastic.lock import WriteLock
from tkr_search.indexing.stores.elastic.schema import document_id, to_analyzed_post, to_document, to_post
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.protocol import FORMAT_VERSION, Notes, Repeat, require_same_analysis
from tkr_search.indexing.text import ANALYSIS_VERSION

_POSTS_AT_ONCE = 5000
_NOTE = "note-"


def unfinished_rebuild(name: str) -> TkrError:
    return TkrError(
        f"{name} is in the middle of a rebuild, or has lost its -meta index; "
        "wait for `tkr reindex`, or run it."
    )


class ElasticWriter:
    def __init__(self, server: Server, lock: WriteLock, rebuild: bool) -> None:
        self._server, self._lock, self._rebuild = server, lock, rebuild
        self._state = schema.read_state(server) or {}
        self._journal = Journal(server, self._write, self._state["settled"] and not self._state["posts"])
        server.refresh(server.posts)
        if rebuild:
            self._set_state(analysis_version=schema.REBUILDING, settled=False)
            server.request("DELETE", server.pool, allow=[404])
            schema.create_index(server, server.pool)
            if self._state["format_version"] < FORMAT_VERSION:
                self._move_to_new_keys()

    def _move_to_new_keys(self) -> None:
        """Moves each post whose key differs in this format, which a rebuild would otherwise store twice."""
        index = self._server.posts
        for hits in batched(self._server.every_hit(index, [{"key": "asc"}]), _POSTS_AT_ONCE):
            keyed = ((hit, document_id(to_post(hit["_source"]).key)) for hit in hits)
            moved = [(hit, key) for hit, key in keyed if key != hit["_id"]]
            self._write(
                [
                    {"_index": index, "_id": key, "_source": hit["_source"] | {"key": key}}
                    for hit, key in moved
                ]
            )
            self._write([{"_op_type": "delete", "_index": index, "_id": hit["_id"]} for hit, _ in moved])
        self._server.refresh(index)

    def add(self, batch: Sequence[AnalyzedPost]) -> list[Repeat]:
        keys = [document_id(post.key) for post, _ in batch]
        stored = {} if self._rebuild else self._stored(keys)
        written: dict[str, Json] = {}
        repeats = []
        for key, (post, analysis) in zip(keys, batch, strict=True):
            document = written.get(key) or stored.get(key)
            known = to_post(document) if document else None
            kept = reconciled(known, post) if known else post
            repeats += [(known, post)] if known else []
            if document and known and (kept.text, kept.language) == (known.text, known.language):
                analysis = to_analyzed_post(document)[1]
            if kept is not known:
                written[key] = to_document(kept, analysis)
        self._put(stored, written)
        return repeats

    def rewrite(self, posts: Collection[Post]) -> None:
        by_key = {document_id(post.key): post for post in posts}
        stored = self._stored(list(by_key))
        self._put(stored, {key: to_document(by_key[key], to_analyzed_post(stored[key])[1]) for key in stored})

    def _put(self, stored: dict[str, Json], written: dict[str, Json]) -> None:
        same = {
            key
            for key in written.keys() & stored
            if stored[key]["fingerprint"] == written[key]["fingerprint"]
        }
        self._change(
            [{"_index": self._server.posts, "_id": key, "_source": each} for key, each in written.items()],
            added=[document for key, document in written.items() if key not in same],
            removed=[stored[key] for key in written.keys() & stored.keys() - same],
            rewritten=[documents[key] for key in same for documents in (stored, written)],
        )
        self._journal.bound_memory()

    def remove(self, posts: Collection[Post]) -> None:
        for some in batched(posts, _POSTS_AT_ONCE):
            stored = self._stored([document_id(post.key) for post in some])
            deletions = [{"_op_type": "delete", "_index": self._server.posts, "_id": key} for key in stored]
            self._change(deletions, added=[], removed=list(stored.values()), rewritten=[])

    def recall(self, names: Sequence[str]) -> Notes:
        found = self._server.documents(self._server.meta, [_NOTE + name for name in names])
        return {name.removeprefix(_NOTE): document["note"] for name, document in found.items()}

    def remember(self, notes: Notes) -> None:
        self._write(
            [
                {"_index": self._server.meta, "_id": _NOTE + name}
                | ({"_source": {"note": note}} if note else {"_op_type": "delete"})
                for name, note in notes.items()
            ]
        )

    def is_awaited(self) -> bool:
        return self._lock.is_awaited()

    def finish(self) -> None:
        is_current = self._rebuild or self._state["format_version"] == FORMAT_VERSION
        is_mixed = not self._rebuild and self._state["analysis_version"] == schema.REBUILDING
        if is_current and not is_mixed and (self._journal.entries or not self._state["settled"]):
            self._journal.settle()
            versions = {"format_version": FORMAT_VERSION, "analysis_version": ANALYSIS_VERSION}
            self._set_state(settled=True, **versions if self._rebuild else {}, **pool.totals(self._server))

    def _stored(self, keys: list[str]) -> dict[str, Json]:
        if self._state["analysis_version"] == schema.REBUILDING:
            raise unfinished_rebuild(self._server.name)
        require_same_analysis(self._server.name, self._state["analysis_version"])
        return self._server.documents(self._server.posts, keys, _source_excludes="labels")

    def _change(self, actions: list[Json], **documents: list[Json]) -> None:
        if actions:
            if self._state["settled"]:
                self._set_state(settled=False)
            self._journal.record(**documents)
            self._write(actions)

    def _set_state(self, **changes: object) -> None:
        self._state |= changes
        self._write([{"_index": self._server.meta, "_id": "state", "_source": self._state}])

    def _write(self, actions: list[Json]) -> None:
        self._server.bulk(actions, before_each_try=self._lock.renew)
