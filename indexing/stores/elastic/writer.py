"""Writing, on a server without transactions.

Before posts change, a journal names the texts and hashtags that they touch. The writer recounts those at
its end and then drops the journal, so the next writer finishes whatever a dead one left.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import AnalyzedPost, reconciled
from tkr_search.indexing.stores.elastic import recounting
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.lock import WriteLock
from tkr_search.indexing.stores.elastic.new_posts import NewPosts
from tkr_search.indexing.stores.elastic.schema import (
    REBUILDING,
    create_index,
    document_id,
    read_state,
    to_document,
    to_post,
)
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.protocol import Outcome, author_key, require_same_analysis
from tkr_search.indexing.text import ANALYSIS_VERSION

_MOST_UNSETTLED_TEXTS = 1_000_000


def unfinished_rebuild(name: str) -> TkrError:
    return TkrError(f"{name} is in the middle of a rebuild; wait for `tkr reindex`, or run it again.")


class ElasticWriter:
    def __init__(self, server: Server, lock: WriteLock, rebuild: bool) -> None:
        self._server, self._lock, self._rebuild = server, lock, rebuild
        self._state = read_state(server) or {}
        self._forget_changes()
        while entry := server.documents(server.meta, [f"journal-{self._entries}"]):
            self._take_in(*entry.values())
        self._changed_otherwise |= self._hashtags
        self._began_empty = self._state["settled"] and not self._state["posts"] and not self._entries
        server.refresh(server.posts)
        if rebuild:
            self._set_state(analysis_version=REBUILDING, settled=False)
            server.request("DELETE", server.pool, allow=[404])
            create_index(server, server.pool)
        elif self._state["analysis_version"] == REBUILDING:
            raise unfinished_rebuild(server.name)

    def add(self, batch: Sequence[AnalyzedPost]) -> Counter[Outcome]:
        if not self._rebuild:
            require_same_analysis(self._server.name, self._state["analysis_version"])
        keys = [document_id(post) for post, _ in batch]
        stored: dict[str, Json] = {}
        if keys and not self._rebuild:
            stored = self._server.documents(self._server.posts, keys, _source_excludes="terms,concepts")
        written: dict[str, Json] = {}
        outcomes: Counter[Outcome] = Counter()
        for key, (post, analysis) in zip(keys, batch, strict=True):
            document = written.get(key) or stored.get(key)
            known = to_post(document) if document else None
            kept = reconciled(known, post) if known else post
            outcomes["indexed" if not known else "duplicates" if kept.text == known.text else "replaced"] += 1
            if kept != known:
                written[key] = to_document(key, kept, analysis)
        self._change(
            [
                {"_index": self._server.posts, "_id": key, "_source": source}
                for key, source in written.items()
            ],
            new=list(written.values()),
            old=[stored[key] for key in written if key in stored],
        )
        if len(self._fingerprints) > _MOST_UNSETTLED_TEXTS:
            self._recount()
        return outcomes

    def remove(self, ids: Collection[str] = (), authors: Collection[str] = ()) -> int:
        server, removed = self._server, 0
        wanted = [("id", ids), ("platform_id", ids), ("author_key", list(map(author_key, authors)))]
        for field, some in ((field, some) for field, values in wanted for some in batched(values, 10_000)):
            server.refresh(server.posts)
            hits = server.every_hit(
                server.posts,
                [{"key": "asc"}],
                query={"terms": {field: some}},
                _source=["fingerprint", "hashtags"],
            )
            for page in batched(hits, 5000):
                deletions = [
                    {"_op_type": "delete", "_index": server.posts, "_id": hit["_id"]} for hit in page
                ]
                self._change(deletions, new=[], old=[hit["_source"] for hit in page])
                removed += len(page)
        return removed

    def finish(self) -> None:
        if self._entries or not self._state["settled"]:
            self._recount()
            version = ANALYSIS_VERSION if self._rebuild else self._state["analysis_version"]
            self._set_state(analysis_version=version, settled=True, **recounting.totals(self._server))

    def _change(self, actions: list[Json], new: list[Json], old: list[Json]) -> None:
        if not actions:
            return
        if self._state["settled"]:
            self._set_state(settled=False)
        texts = Counter(document["fingerprint"] for document in new + old)
        entry = {
            "fingerprints": list(texts),
            "hashtags": list({hashtag for document in new + old for hashtag in document["hashtags"]}),
        }
        self._repeated.update(
            text for text, times in texts.items() if times > 1 or text in self._fingerprints
        )
        self._changed_otherwise.update(hashtag for document in old for hashtag in document["hashtags"])
        self._new_posts.add(new)
        self._write([{"_index": self._server.meta, "_id": f"journal-{self._entries}", "_source": entry}])
        self._take_in(entry)
        self._write(actions)

    def _take_in(self, entry: Json) -> None:
        self._fingerprints.update(entry["fingerprints"])
        self._hashtags.update(entry["hashtags"])
        self._entries += 1

    def _recount(self) -> None:
        server = self._server
        server.refresh(server.posts)
        may_have_copies = self._repeated if self._began_empty else self._fingerprints
        recounting.link_copies(server, sorted(may_have_copies), self._write)
        server.refresh(server.posts)
        recounting.recount_pool(
            server, sorted(self._hashtags), self._new_posts, self._changed_otherwise, self._write
        )
        server.refresh(server.pool)
        entries = [f"journal-{number}" for number in range(self._entries)]
        self._write([{"_op_type": "delete", "_index": server.meta, "_id": entry} for entry in entries])
        self._new_posts.close()
        self._forget_changes()

    def _forget_changes(self) -> None:
        self._entries, self._began_empty, self._new_posts = 0, False, NewPosts()
        self._fingerprints: set[str] = set()
        self._repeated: set[str] = set()
        self._hashtags: set[str] = set()
        self._changed_otherwise: set[str] = set()  # hashtags that `_new_posts` cannot account for

    def _set_state(self, **changes: object) -> None:
        self._state |= changes
        self._write([{"_index": self._server.meta, "_id": "state", "_source": self._state}])

    def _write(self, actions: list[Json]) -> None:
        self._lock.renew()
        self._server.bulk(actions)
