"""The journal, which keeps counts exact when a writer dies.

Before posts change, it names the texts and hashtags that they touch. The writer settles those at its end and
then drops the journal, so the next writer finishes whatever a dead one left.
"""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator
from functools import partial
from itertools import count, zip_longest

from tkr_search.indexing.batches import batched
from tkr_search.indexing.stores.elastic import pool
from tkr_search.indexing.stores.elastic.chains import Write, link_copies
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.protocol import Counts, count_texts
from tkr_search.indexing.temporary import needing_temporary_space, temporary_database

_MOST_UNSETTLED_TEXTS = 1_000_000
_NAMES_PER_ENTRY = 1000
_ENTRIES_AT_ONCE = 50
KINDS = ("fingerprints", "hashtags")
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


def entries(server: Server, name: str, parts: str = "*") -> Iterator[tuple[int, Json]]:
    """The entries of the journal of that name, each after its number, with only those `parts`."""
    for numbers in batched(count(), _ENTRIES_AT_ONCE):
        ids = {f"{name}-{number}": number for number in numbers}
        if not (found := server.documents(server.meta, list(ids), _source_includes=parts)):
            return
        yield from ((ids[id], entry) for id, entry in found.items())


def drop(server: Server, name: str, write: Write) -> None:
    """Deletes a journal. Its last entries go first, so that after a kill the rest can be found."""
    ids = [f"{name}-{number}" for number, _ in entries(server, name, "is_settled")]
    write([{"_op_type": "delete", "_index": server.meta, "_id": id} for id in reversed(ids)])


class Journal:
    """The journal of the store's lock, or of the sender `name`, with what a dead writer left in it."""

    def __init__(self, server: Server, write: Write, name: str = "journal") -> None:
        self._server, self._write, self._name = server, write, name
        self.length, self._new_posts = 0, _NewPosts()
        self._texts: Counter[str] = Counter()  # each touched text, with its number of new posts
        self._hashtags: set[str] = set()
        self._doubtful: set[str] = set()  # the hashtags that the new posts cannot account for
        self._earliest = _NEVER  # chains are whole before this time
        # Posts that a search misses are still in some journal. The state's total lags after a kill.
        self._began_empty = not server.search(server.posts, size=1, _source=False)["hits"]["hits"]
        for number, entry in entries(server, name):
            self.length = number + 1
            self._take_in(entry["fingerprints"], entry["hashtags"])

    def _take_in(self, texts: Collection[str], hashtags: Collection[str]) -> None:
        self._texts.update(dict.fromkeys(texts, 0))
        self._hashtags.update(hashtags)
        self._doubtful.update(hashtags)
        self._earliest, self._began_empty = "", False

    def _append(self, new: list[Json]) -> None:
        meta, numbered = self._server.meta, enumerate(new, self.length)
        self.length += len(new)
        self._write([{"_index": meta, "_id": f"{self._name}-{at}", "_source": each} for at, each in numbered])

    def _note(self, texts: Iterable[str], hashtags: Iterable[str]) -> None:
        both = zip_longest(
            batched(texts, _NAMES_PER_ENTRY), batched(hashtags, _NAMES_PER_ENTRY), fillvalue=()
        )
        self._append([dict(zip(KINDS, names, strict=True)) for names in both])

    def doubt(self, texts: Collection[str], hashtags: Collection[str]) -> None:
        """Notes texts and hashtags that must be counted anew."""
        self._note(texts, hashtags)
        self._take_in(texts, hashtags)

    def record(self, added: list[Json], removed: list[Json], rewritten: list[Json]) -> None:
        """Notes the texts and hashtags of documents that are about to change.

        The `rewritten` keep their text, so their hashtags matter only to one who counts those meanwhile.
        """
        touched = added + removed + rewritten
        texts = {document["fingerprint"] for document in touched}
        self._note(texts, {tag for document in touched for tag in document["hashtags"]})
        self._texts.update(dict.fromkeys(texts, 0))
        self._hashtags.update(tag for document in added + removed for tag in document["hashtags"])
        self._doubtful.update(tag for document in removed for tag in document["hashtags"])
        self._earliest = min(self._earliest, *(document.get("created_at", "") for document in touched))

    def count_in(self, added: list[Json]) -> None:
        """Counts the added documents that the server took."""
        self._new_posts.add(added)
        self._texts.update(document["fingerprint"] for document in added)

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

    def settle(self, but_for: Collection[str] = ()) -> None:
        """Mends the chains of copies, and the pool `but_for` those hashtags."""
        server, copied = self._server, self._link_copies()
        server.refresh(server.posts)
        server.refresh(server.pool)
        known_texts = {text for text, posts in copied.items() if posts > self._texts[text]}
        added_to = partial(self._new_posts.count_concepts, known_texts=known_texts)
        pool.update(server, sorted(self._hashtags.difference(but_for)), added_to, self._doubtful, self._write)
        server.refresh(server.pool)
        self._new_posts.close()

    def mark_settled(self) -> None:
        self._append([{"is_settled": True} | dict.fromkeys(KINDS, ())])

    def drop(self) -> None:
        drop(self._server, self._name, self._write)
