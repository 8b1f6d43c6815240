"""The writers for a server, which has no transactions. The journal keeps the counts exact."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import Post, reconciled
from tkr_search.indexing.stores.elastic import pool, schema, senders
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.journal import Journal
from tkr_search.indexing.stores.elastic.lock import WriteLock, version
from tkr_search.indexing.stores.elastic.schema import document_id, to_analyzed_post, to_document, to_post
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.protocol import FORMAT_VERSION, Notes, Repeat, require_same_analysis
from tkr_search.indexing.stores.rows import Row
from tkr_search.indexing.text import ANALYSIS_VERSION

_POSTS_AT_ONCE = 5000
_RARE_REPEATS = 0.05  # then it is quicker to have the server refuse them than to look every post up
_NOTE = "note-"
_Change = Callable[[str, Json | None], Json | None]  # from a key and its document, to what that becomes


def unfinished_rebuild(name: str) -> TkrError:
    return TkrError(
        f"{name} is in the middle of a rebuild, or has lost its -meta index; "
        "wait for `tkr reindex`, or run it."
    )


class _Writer:
    _journal: Journal

    def __init__(self, server: Server, lock: WriteLock, rebuild: bool = False) -> None:
        self._server, self._lock, self._rebuild = server, lock, rebuild
        self._state = schema.read_state(server) or {}
        self._expects_repeats = True

    def add(self, batch: Sequence[Row]) -> list[Repeat]:
        places: defaultdict[str, list[int]] = defaultdict(list)
        for at, row in enumerate(batch):
            places[document_id(row.key)].append(at)
        repeats: list[Repeat | None] = [None] * len(batch)

        def with_rows(key: str, document: Json | None) -> Json | None:
            for at in places[key]:
                if document:
                    repeats[at] = stored, again = to_post(document), batch[at].post()
                    document = _reconciled(document, stored, again, batch[at])
                else:
                    repeats[at], document = None, to_document(batch[at])
            return document

        self._change(list(places), with_rows, look_first=self._expects_repeats)
        found = list(filter(None, repeats))
        self._expects_repeats = len(found) > _RARE_REPEATS * len(batch)
        return found

    def rewrite(self, posts: Collection[Post]) -> None:
        by_key = {document_id(post.key): post for post in posts}
        self._change(list(by_key), lambda key, document: document and _with_post(document, by_key[key]))

    def remove(self, posts: Collection[Post]) -> None:
        for some in batched(posts, _POSTS_AT_ONCE):
            self._change(list({document_id(post.key) for post in some}), lambda key, document: None)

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

    def _require_this_analysis(self) -> None:
        if self._state["analysis_version"] == schema.REBUILDING:
            raise unfinished_rebuild(self._server.name)
        require_same_analysis(self._server.name, self._state["analysis_version"])

    def _fetch(self, keys: list[str]) -> dict[str, Json]:
        if self._rebuild:
            return {}
        self._require_this_analysis()
        return self._server.fetch(self._server.posts, keys, _source_excludes="labels")

    def _change(self, keys: list[str], change: _Change, look_first: bool = True) -> None:
        """Changes the documents. One that is not as it was taken to be is read, and changed again."""
        found = self._fetch(keys) if look_first else {}
        while keys:
            old, stamp = {key: each["_source"] for key, each in found.items()}, uuid.uuid4().hex[:12]
            new = {key: each for key in keys if (each := change(key, old.get(key))) is not old.get(key)}
            added = self._record(old, new)
            conflicts = self._write([self._action(key, found.get(key), new[key], stamp) for key in new])
            found = self._fetch(conflicts)
            ours = {key for key, each in found.items() if each["_source"].get("stamp") == stamp}
            keys = [key for key in conflicts if key not in ours]
            for key in keys:
                added.pop(key, None)
            self._journal.count_in(list(added.values()))
        self._journal.bound_memory()

    def _record(self, old: dict[str, Json], new: dict[str, Json | None]) -> dict[str, Json]:
        """Journals the changes. Returns the documents that are new, or have a new text."""
        added, removed, rewritten = {}, [], []
        for key, document in new.items():
            if document and key in old and document["fingerprint"] == old[key]["fingerprint"]:
                rewritten += [old[key], document]
                continue
            if document:
                added[key] = document
            if key in old:
                removed.append(old[key])
        if new:
            self._unsettle()
            self._journal.record(list(added.values()), removed, rewritten)
        return added

    def _action(self, key: str, found: Json | None, document: Json | None, stamp: str) -> Json:
        """The action that writes or deletes a document, if it is still as it was `found`."""
        action: Json = {"_index": self._server.posts, "_id": key}
        action |= version(found) if found else {"_op_type": "index" if self._rebuild else "create"}
        return action | ({"_source": document | {"stamp": stamp}} if document else {"_op_type": "delete"})

    def _unsettle(self) -> None:
        if self._state["settled"]:
            self._set_state(settled=False)

    def _set_state(self, **changes: object) -> None:
        self._state |= changes
        self._write([{"_index": self._server.meta, "_id": "state", "_source": self._state}])

    def _write(self, actions: list[Json]) -> list[str]:
        return self._server.bulk(actions, before_each_try=self._lock.renew)


def _with_post(document: Json, post: Post) -> Json:
    return to_document(Row.of(post, to_analyzed_post(document)[1]))


def _reconciled(document: Json, stored: Post, again: Post, row: Row) -> Json:
    """The document to keep when its post comes again in `row`; the same one if nothing changes."""
    if (kept := reconciled(stored, again)) is stored:
        return document
    has_same_analysis = (kept.text, kept.language) == (stored.text, stored.language)
    return _with_post(document, kept) if has_same_analysis else to_document(row.with_post(kept))


class Sender(_Writer):
    """A writer that works beside others. Make it, and take its own `lock`, under the store's lock."""

    def __init__(self, server: Server, store_lock: WriteLock) -> None:
        super().__init__(server, store_lock)
        self._require_this_analysis()
        self._unsettle()
        self._name = senders.join(server, self._write)
        self._journal = Journal(server, self._write, self._name)
        self.lock = self._lock = WriteLock(server, self._name)

    def finish(self) -> None:
        self._journal.settle(but_for=senders.hashtags_of_others(self._server, self._name))
        self._journal.mark_settled()


class SoleWriter(_Writer):
    """The writer that holds the store's lock. It ends the senders' round, and settles what they left."""

    def __init__(self, server: Server, lock: WriteLock, rebuild: bool) -> None:
        super().__init__(server, lock, rebuild)
        self._journal = Journal(server, self._write)
        senders.end_round(server, self._journal, self._write)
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

    def finish(self) -> None:
        is_current = self._rebuild or self._state["format_version"] == FORMAT_VERSION
        is_mixed = not self._rebuild and self._state["analysis_version"] == schema.REBUILDING
        if is_current and not is_mixed and (self._journal.length or not self._state["settled"]):
            self._journal.settle()
            self._journal.drop()
            versions = {"format_version": FORMAT_VERSION, "analysis_version": ANALYSIS_VERSION}
            self._set_state(settled=True, **versions if self._rebuild else {}, **pool.totals(self._server))
