"""The posts that a writer has just added. A hashtag that only they have is counted from them, at a fraction
of the cost of asking the server."""

from collections.abc import Iterable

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
    def count_concepts(self, hashtag: str) -> Counts:
        self._db.execute("CREATE INDEX IF NOT EXISTS by_hashtag ON tagged (hashtag, fingerprint)")
        query = "SELECT concepts, count(*) FROM tagged WHERE hashtag = ? GROUP BY fingerprint"
        return count_texts(self._db.execute(query, [hashtag]))

    def close(self) -> None:
        self._db.close()
