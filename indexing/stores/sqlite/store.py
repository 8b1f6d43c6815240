"""The store that needs no server: one SQLite file."""

import sqlite3
import threading
import weakref
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson

from tkr_search.indexing.post import Analysis, AnalyzedPost, Post
from tkr_search.indexing.stores.protocol import (
    ConceptCount,
    Counts,
    Hit,
    Interval,
    Selection,
    Stats,
    Writer,
    count_texts,
    missing_store,
)
from tkr_search.indexing.stores.sqlite import queries
from tkr_search.indexing.stores.sqlite.database import FORMAT_VERSION, connect, explained, prepare, split_list
from tkr_search.indexing.stores.sqlite.queries import POST_COLUMNS, clauses_of
from tkr_search.indexing.stores.sqlite.writer import SqliteWriter
from tkr_search.indexing.text.spelling import best_spelling

_TIME_PREFIX = {"month": 7, "day": 10, "hour": 13}


class _Reader:
    """A thread's connection, closed when the thread ends. Left to the garbage collector, those of
    short-lived threads pile up with their caches."""

    def __init__(self, path: Path) -> None:
        self.db = connect(path)
        self.db.execute("PRAGMA cache_size = -20000")
        weakref.finalize(self, self.db.close).atexit = False  # type: ignore[misc, unused-ignore]


class SqliteStore:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        if not create and not path.exists():
            raise missing_store(str(path))
        self.name = str(path)
        self._path = path.absolute()
        self._of_thread = threading.local()
        with explained(path):
            prepare(self._db, path, create)

    @property
    def _db(self) -> sqlite3.Connection:
        if not hasattr(self._of_thread, "reader"):
            self._of_thread.reader = _Reader(self._path)
        return self._of_thread.reader.db

    def _rows(self, query: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> list[Any]:
        with explained(self._path):
            return self._db.execute(query, parameters).fetchall()

    @contextmanager
    def writer(self, *, rebuild: bool = False) -> Iterator[Writer]:
        with explained(self._path), closing(connect(self._path)) as db:
            writer = SqliteWriter(db, self.name, rebuild)
            yield writer
            writer.commit()
            # Otherwise removed text stays in the file and its log for as long as any reader is open.
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        self._rows("SAVEPOINT snapshot")
        try:
            yield
        finally:
            self._rows("RELEASE snapshot")

    def stats(self) -> Stats:
        [(posts, hashtags, largest, analysis_version)] = self._rows(
            "SELECT posts, hashtags, (SELECT max(posts) FROM hashtags), analysis_version FROM totals"
        )
        return Stats(posts, hashtags, largest or 0, FORMAT_VERSION, analysis_version)

    def count_concepts(self, selection: Selection, at_least: int) -> Counts:
        if selection.is_whole_hashtag:
            return self._stored_counts(selection, at_least)
        clauses, parameters = clauses_of(selection)
        with explained(self._path):
            return count_texts(
                self._db.execute(f"SELECT concepts, count(*) {clauses} GROUP BY text_id", parameters)
            )

    def _stored_counts(self, selection: Selection, limit: int) -> Counts:
        with self.snapshot():
            sizes = self._rows(
                "SELECT posts, texts, total FROM hashtags WHERE hashtag = ?", [selection.hashtag]
            )
            rows = self._rows(
                """SELECT concept, n, (
                    SELECT json_group_object(spelling, texts) FROM counts
                    WHERE hashtag = :hashtag AND concept = top.concept
                ) FROM (
                    SELECT concept, sum(texts) AS n FROM counts WHERE hashtag = :hashtag
                    GROUP BY concept ORDER BY n DESC, concept LIMIT :limit
                ) AS top ORDER BY n DESC, concept""",
                {"hashtag": selection.hashtag, "limit": limit},
            )
        if not sizes:
            return Counts()
        concepts = [
            ConceptCount(
                key, best_spelling((form or key, n) for form, n in orjson.loads(forms).items()), count
            )
            for key, count, forms in rows
        ]
        posts, texts, total = sizes[0]
        return Counts(posts, texts, total, concepts, complete=len(rows) < limit)

    def _look_up(self, query: str, keys: Sequence[str]) -> list[int]:
        rows = self._rows(f"SELECT ({query}) FROM json_each(?)", [orjson.dumps(keys).decode()])
        return [count or 0 for (count,) in rows]

    def pool_counts(self, concept_keys: Sequence[str]) -> list[int]:
        return self._look_up("SELECT hashtags FROM pool WHERE concept = value", concept_keys)

    def term_counts(self, terms: Sequence[str]) -> list[int]:
        return self._look_up("SELECT doc FROM search_terms WHERE term = value", terms)

    def hashtags(self, selection: Selection, limit: int, prefix: str = "") -> list[tuple[str, int]]:
        if selection == Selection():
            within = "WHERE hashtag >= :prefix AND hashtag < :prefix || char(1114111)" if prefix else ""
            query = f"SELECT hashtag, posts FROM hashtags {within} ORDER BY posts DESC, hashtag LIMIT :limit"
            return self._rows(query, {"prefix": prefix, "limit": limit})
        wanted = (entry for entry in self.count_hashtags(selection).items() if entry[0].startswith(prefix))
        return sorted(wanted, key=lambda entry: (-entry[1], entry[0]))[:limit]

    def count_hashtags(self, selection: Selection) -> Counter[str]:
        clauses, parameters = clauses_of(selection)
        counts: Counter[str] = Counter()
        for hashtags, posts in self._rows(
            f"SELECT hashtags, count(*) {clauses} GROUP BY hashtags", parameters
        ):
            for tag in split_list(hashtags):
                counts[tag] += posts
        return counts

    def timeline(self, selection: Selection, interval: Interval) -> dict[str, int]:
        clauses, parameters = clauses_of(selection)
        query = f"""SELECT substr(created_at, 1, {_TIME_PREFIX[interval]}) AS period, count(*) {clauses}
            AND created_at IS NOT NULL GROUP BY period ORDER BY period"""
        return dict(self._rows(query, parameters))

    def search(
        self, selection: Selection, limit: int, *, copies: bool = False, newest_first: bool = False
    ) -> list[Hit]:
        return self._hits(*queries.search(selection, limit, copies, newest_first))

    def rank(self, selection: Selection, weights: Mapping[str, int], limit: int) -> list[Hit]:
        return self._hits(*queries.rank(selection, weights, limit))

    def copies(self, selection: Selection, fingerprints: Sequence[str], limit: int) -> list[AnalyzedPost]:
        found: list[AnalyzedPost] = []
        for fingerprint in fingerprints:
            hits = self._hits(*queries.copies(selection, fingerprint, limit - len(found)))
            found += ((hit.post, hit.analysis) for hit in hits)
        return found

    def _hits(self, query: str, parameters: dict[str, Any]) -> list[Hit]:
        return [
            Hit(
                Post(*row[:6]),
                Analysis(row[6].hex(), split_list(row[7]), split_list(row[8]), row[9]),
                row[10],
            )
            for row in self._rows(query, parameters)
        ]

    def scan(self) -> Iterator[Post]:
        with explained(self._path), closing(connect(self._path)) as db:
            yield from map(Post._make, db.execute(f"SELECT {POST_COLUMNS} FROM posts ORDER BY rowid"))

    def close(self) -> None:
        vars(self._of_thread).pop("reader", None)
