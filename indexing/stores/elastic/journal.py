"""The journal, which keeps counts exact when a writer dies.

Before posts change, it names the texts and hashtags that they touch. The writer settles those at its end and
then drops the journal, so the next writer finishes whatever a dead one left.
"""

from collections import Counter
from collections.abc import Container, Iterable
from functools import partial
from itertools import zip_longest

from tkr_search.indexing.batches import batched
from tkr_search.indexing.stores.elastic import pool
from tkr_search.indexing.stores.elastic.chains import Write, link_copies
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.protocol import Counts, count_texts
from tkr_search.indexing.temporary import needing_temporary_space, temporary_database

_MOST_UNSETTLED_TEXTS = 1_000_000
_NAMES_PER_ENTRY = 1000
_NEVER = "9"  # sorts after every time


class _NewPosts:
    """The posts that a writer has just added. Counting them here is far quicker than asking the server."""

    def __init__(self) -> None:
        self._db = temporary_database()
        self._db.execute("CREATE TABLE tagged (hashtag TEXT, fingerprint TEXT, concepts TEXT)")

    @needing_temporary_space()
    def add(self, documents: Iterable[Json]) -> None:
        self._db.executemany(
            "INSERT INTO tagged VALUES (?, ?, ?)",
            (
                (hashtag, document["fingerprint"], "\t".join(document["concepts"]))
                for document in documents
                for hashtag in document["hashtags"]
            ),
        )

    @needing_temporary_space()
    def count_concepts(self, hashtag: str, known_texts: Container[str]) -> Counts:
        """The counts that the new posts add to a hashtag.

        A copy of one of the `known_texts` adds only a post.
        """
        self._db.execute("CREATE INDEX IF NOT EXISTS by_hashtag ON tagged (hashtag, fingerprint)")
        query = "SELECT fingerprint, concepts, count(*) FROM tagged WHERE hashtag = ? GROUP BY fingerprint"
        rows = self._db.execute(query, [hashtag]).fetchall()
        counts = count_texts(row[1:] for row in rows if row[0] not in known_texts)
        return counts._replace(posts=sum(row[2] for row in rows))

    def close(self) -> None:
        self._db.close()


class Journal:
    def __init__(self, server: Server, write: Write, is_store_empty: bool) -> None:
        self._server, self._write = server, write
        self.entries, self._new_posts = 0, _NewPosts()
        self._texts: Counter[str] = Counter()  # each touched text, with its number of new posts
        self._hashtags: set[str] = set()
        while found := server.documents(server.meta, [f"journal-{self.entries}"]):
            self._take_in(*found.values())
        self._doubtful = set(self._hashtags)  # those that the new posts cannot account for
        self._earliest = "" if self.entries else _NEVER  # chains are whole before this time
        self._began_empty = is_store_empty and not self.entries

    def _take_in(self, entry: Json) -> None:
        self._texts.update(dict.fromkeys(entry["fingerprints"], 0))
        self._hashtags.update(entry["hashtags"])
        self.entries += 1

    def record(self, added: list[Json], removed: list[Json], rewritten: list[Json]) -> None:
        """Notes the texts and hashtags of documents that are about to change.

        The `rewritten` keep their text.
        """
        touched = added + removed + rewritten
        texts = batched({document["fingerprint"] for document in touched}, _NAMES_PER_ENTRY)
        hashtags = batched(
            {tag for document in added + removed for tag in document["hashtags"]}, _NAMES_PER_ENTRY
        )
        actions = []
        for some_texts, some_hashtags in zip_longest(texts, hashtags, fillvalue=()):
            entry = {"fingerprints": some_texts, "hashtags": some_hashtags}
            actions.append({"_index": self._server.meta, "_id": f"journal-{self.entries}", "_source": entry})
            self._take_in(entry)
        self._write(actions)
        self._new_posts.add(added)
        self._texts.update(document["fingerprint"] for document in added)
        self._doubtful.update(tag for document in removed for tag in document["hashtags"])
        self._earliest = min(self._earliest, *(document.get("created_at", "") for document in touched))

    def _link_copies(self) -> dict[str, int]:
        self._server.refresh(self._server.posts)
        texts = [text for text, new in self._texts.items() if new > 1 or not self._began_empty]
        return link_copies(self._server, sorted(texts), self._earliest, self._write)

    def bound_memory(self) -> None:
        """After very many texts, mends their chains and forgets them. The server then does the counting."""
        if len(self._texts) > _MOST_UNSETTLED_TEXTS:
            self._link_copies()
            self._texts.clear()
            self._began_empty, self._doubtful = False, self._hashtags

    def settle(self) -> None:
        """Mends the chains of copies and the pool. The journal is then used up."""
        server, copied = self._server, self._link_copies()
        server.refresh(server.posts)
        server.refresh(server.pool)
        known_texts = {text for text, posts in copied.items() if posts > self._texts[text]}
        added_to = partial(self._new_posts.count_concepts, known_texts=known_texts)
        pool.update(server, sorted(self._hashtags), added_to, self._doubtful, self._write)
        server.refresh(server.pool)
        entries = [f"journal-{number}" for number in range(self.entries)]
        self._write([{"_op_type": "delete", "_index": server.meta, "_id": entry} for entry in entries])
        self._new_posts.close()
