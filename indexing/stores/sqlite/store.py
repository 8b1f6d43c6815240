"""The store that needs no server: one SQLite file."""

import os
import threading
from collections import Counter
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import AnalyzedPost, Post
from tkr_search.indexing.stores import protocol
from tkr_search.indexing.stores.labels import Match, Span, label_name, label_span
from tkr_search.indexing.stores.protocol import Counts, Hit, Interval, Order, Selection, Size, Stats, Writer
from tkr_search.indexing.stores.rows import as_json, split_list, to_post
from tkr_search.indexing.stores.sqlite import database, queries
from tkr_search.indexing.stores.sqlite.database import Reader, StaleReader, connect, explained, stored_format
from tkr_search.indexing.stores.sqlite.queries import POST_COLUMNS, sql_clauses, to_hit
from tkr_search.indexing.stores.sqlite.writer import SqliteWriter, scrub
from tkr_search.indexing.text import ANALYSIS_VERSION

_MOST_READS = 5


class SqliteStore:
    history_seconds = 0.0

    def __init__(self, path: Path, *, create: bool = False) -> None:
        if not create and not path.exists():
            raise protocol.missing_store(str(path))
        self.name = str(path)
        self._path = path.absolute()
        self._thread_local = threading.local()
        with explained(path):
            database.mend_modes(self._path)
            database.prepare(self._reader.db, path, create)

    @property
    def _reader(self) -> Reader:
        """This thread's connection. A stale one is replaced, but not within a snapshot."""
        reader = getattr(self._thread_local, "reader", None)
        if not reader or (reader.is_stale and not reader.db.in_transaction):
            reader = self._thread_local.reader = Reader(self._path)
        return reader

    def _rows(self, query: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> list[Any]:
        with explained(self._path):
            for _ in range(_MOST_READS - 1):
                with suppress(StaleReader):
                    return list(self._reader.rows(query, parameters))
            return list(self._reader.rows(query, parameters))

    @contextmanager
    def writer(self, *, rebuild: bool = False, shared: bool = False) -> Iterator[Writer]:
        with explained(self._path), closing(connect(self._path)) as db:
            writer = SqliteWriter(db, self.name, rebuild)
            yield writer
            writer.commit()
            db.execute("PRAGMA busy_timeout = 0")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def settle(self) -> None:
        """Does nothing, since every commit holds its counts."""

    def require_writable(self) -> None:
        if not (os.access(self._path, os.W_OK) and os.access(self._path.parent, os.W_OK)):
            raise protocol.Unwritable(f"Cannot write the store {self.name}, or its folder.")

    def is_outdated(self) -> bool:
        stats = self.stats()
        return stats.format_version < protocol.FORMAT_VERSION or stats.analysis_version < ANALYSIS_VERSION

    def scrub(self) -> str | None:
        try:
            with explained(self._path), closing(connect(self._path)) as db:
                return None if scrub(db) else "Another program is reading the store; let it finish."
        except TkrError as error:
            return str(error)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with explained(self._path):
            db = self._reader.db
            db.execute("SAVEPOINT snapshot")
        try:
            yield
        finally:
            db.execute("RELEASE snapshot")

    def stats(self) -> Stats:
        [(posts, hashtags, largest, analysis_version)] = self._rows(
            "SELECT posts, hashtags, (SELECT max(posts) FROM hashtags), analysis_version FROM totals"
        )
        return Stats(posts, hashtags, largest or 0, stored_format(self._reader.db), analysis_version)

    def revision(self) -> str:
        return database.file_revision(self._path)

    def size(self, selection: Selection) -> Size:
        return Size._make(self._rows(*queries.size(selection))[0])

    def distinct_texts(self, selection: Selection) -> int:
        clauses, parameters = sql_clauses(selection, with_texts=False)
        return self._rows(f"SELECT count(DISTINCT text_id) {clauses}", parameters)[0][0]

    def count_labels(self, selection: Selection, span: Span) -> list[tuple[str, int]]:
        return self._rows(*queries.count_labels(selection, span))

    def has_label(self, match: Match) -> bool:
        return bool(self._rows(*queries.has_label(match)))

    def field_names(self) -> list[str]:
        names, after = [], ""
        while first := self._rows("SELECT min(label) FROM labels WHERE label >= ?", [after])[0][0]:
            names.append(label_name(first))
            _, after = label_span(names[-1])
        return [name for name in names if not name.isupper()]

    def count_concepts(self, selection: Selection, at_least: int) -> Counts:
        if selection.is_whole_hashtag:
            return self._stored_counts(selection, at_least)
        clauses, parameters = sql_clauses(selection)
        with explained(self._path):
            return protocol.count_texts(
                self._reader.rows(f"SELECT concepts, count(*) {clauses} GROUP BY text_id", parameters)
            )

    def _stored_counts(self, selection: Selection, limit: int) -> Counts:
        with self.snapshot():
            sizes = self._rows(
                "SELECT posts, texts, total FROM hashtags WHERE hashtag = ?", [selection.hashtag]
            )
            rows = self._rows(
                """SELECT coalesce(nullif(spelling, ''), concept), texts FROM counts
                WHERE hashtag = :hashtag AND concept IN (
                    SELECT concept FROM counts WHERE hashtag = :hashtag
                    GROUP BY concept ORDER BY sum(texts) DESC, concept LIMIT :limit
                )""",
                {"hashtag": selection.hashtag, "limit": limit},
            )
        if not sizes:
            return Counts()
        concepts = protocol.merge_spellings(rows)
        posts, texts, total = sizes[0]
        return Counts(posts, texts, total, concepts, complete=len(concepts) < limit)

    def _look_up(self, query: str, keys: Sequence[str]) -> list[int]:
        rows = self._rows(f"SELECT ({query}) FROM json_each(?)", [as_json(keys)])
        return [count or 0 for (count,) in rows]

    def pool_counts(self, concept_keys: Sequence[str]) -> list[int]:
        return self._look_up("SELECT hashtags FROM pool WHERE concept = value", concept_keys)

    def term_counts(self, terms: Sequence[str]) -> list[int]:
        return self._look_up("SELECT doc FROM search_terms WHERE term = value", terms)

    def hashtags(self, selection: Selection, limit: int, prefix: str = "") -> list[tuple[str, int]]:
        if selection.is_everything:
            within = "WHERE hashtag >= :prefix AND hashtag < :prefix || char(1114111)" if prefix else ""
            query = f"SELECT hashtag, posts FROM hashtags {within} ORDER BY posts DESC, hashtag LIMIT :limit"
            return self._rows(query, {"prefix": prefix, "limit": limit})
        wanted = (entry for entry in self.count_hashtags(selection).items() if entry[0].startswith(prefix))
        return sorted(wanted, key=lambda entry: (-entry[1], entry[0]))[:limit]

    def count_hashtags(self, selection: Selection) -> Counter[str]:
        if selection.is_everything:
            return Counter(dict(self._rows("SELECT hashtag, posts FROM hashtags")))
        clauses, parameters = sql_clauses(selection)
        counts: Counter[str] = Counter()
        for hashtags, posts in self._rows(
            f"SELECT hashtags, count(*) {clauses} GROUP BY hashtags", parameters
        ):
            for tag in split_list(hashtags):
                counts[tag] += posts
        return counts

    def timeline(self, selection: Selection, interval: Interval) -> dict[str, int]:
        def count(unit: protocol.Unit) -> dict[str, int]:
            return dict(self._rows(*queries.timeline(selection, unit)))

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
        return self._hits(*queries.search(selection, limit, offset, copies, order))

    def rank(self, selection: Selection, weights: Mapping[str, int], limit: int) -> list[Hit]:
        from tkr_search.indexing.stores.sqlite.ranking import Ranker  # it imports NumPy

        with self.snapshot():
            scores = Ranker(self._rows, selection).best(weights, limit)
            return self._hits(*queries.scored_hits(selection, scores, limit))

    def copies(self, selection: Selection, fingerprints: Sequence[str], limit: int) -> list[AnalyzedPost]:
        return [
            (hit.post, hit.analysis) for hit in self._hits(*queries.copies(selection, fingerprints, limit))
        ]

    def _hits(self, query: str, parameters: dict[str, Any]) -> list[Hit]:
        return list(map(to_hit, self._rows(query, parameters)))

    def by_text(self, selection: Selection) -> Generator[AnalyzedPost, None, None]:
        with explained(self._path), closing(Reader(self._path)) as reader:
            yield from (hit[:2] for hit in map(to_hit, reader.rows(*queries.by_text(selection))))

    def find(self, ids: Collection[str] = (), keys: Collection[str] = ()) -> list[Post]:
        return [post for post, _ in self.look_up(ids, keys, ())]

    def look_up(
        self, ids: Collection[str], keys: Collection[str], labels: Collection[str]
    ) -> list[AnalyzedPost]:
        return [hit[:2] for hit in self._hits(*queries.look_up(ids, keys, labels))]

    def scan(self, selection: Selection = protocol.EVERYTHING) -> Iterator[Post]:
        clauses, parameters = sql_clauses(selection, with_texts=False)
        with explained(self._path), closing(Reader(self._path)) as reader:
            if stored_format(reader.db) == 1:  # for its upgrade
                reader.db.execute(
                    "CREATE TEMP VIEW posts AS SELECT rowid AS number, *, '{}' AS details FROM main.posts"
                )
            yield from map(
                to_post, reader.rows(f"SELECT {POST_COLUMNS} {clauses} ORDER BY number", parameters)
            )

    def close(self) -> None:
        vars(self._thread_local).pop("reader", None)
