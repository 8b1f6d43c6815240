"""The posts that a writer has just added. Counting them takes a fraction of the time of asking the server."""

from collections.abc import Container, Iterable

from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.protocol import Counts, count_texts
from tkr_search.indexing.temporary import needing_temporary_space, temporary_database


class NewPosts:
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
        """What they add to the hashtag. A copy of one of the `known_texts` adds only a post."""
        self._db.execute("CREATE INDEX IF NOT EXISTS by_hashtag ON tagged (hashtag, fingerprint)")
        query = "SELECT fingerprint, concepts, count(*) FROM tagged WHERE hashtag = ? GROUP BY fingerprint"
        rows = self._db.execute(query, [hashtag]).fetchall()
        counts = count_texts(row[1:] for row in rows if row[0] not in known_texts)
        return counts._replace(posts=sum(row[2] for row in rows))

    def close(self) -> None:
        self._db.close()
