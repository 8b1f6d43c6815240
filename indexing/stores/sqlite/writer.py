"""Writing. Each transaction holds its posts and their counts together, so every commit is a whole store."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import orjson

from tkr_search.indexing.post import Analysis, AnalyzedPost, Post, reconciled
from tkr_search.indexing.stores.protocol import Outcome, author_key, require_same_analysis
from tkr_search.indexing.stores.sqlite.database import execute_when_free, split_list
from tkr_search.indexing.text import ANALYSIS_VERSION
from tkr_search.indexing.text.spelling import concept_key

# A commit rewrites index pages all over the file, so few large ones keep big stores fast.
POSTS_PER_COMMIT = 200_000
_MOST_PENDING_COUNTS = 400_000


class SqliteWriter:
    def __init__(self, db: sqlite3.Connection, name: str, rebuild: bool) -> None:
        self._db = db
        self._name = name
        self._rebuild = rebuild
        self._uncommitted = 0
        self._forget_changes()
        db.execute("PRAGMA cache_size = -140000")
        db.execute("PRAGMA secure_delete = ON")
        if not rebuild:  # emptying a table would then hold it all in memory
            # A statement with triggers first copies each page that it changes, by default to a file.
            db.execute("PRAGMA temp_store = MEMORY")
        db.create_function("author_key", 1, author_key, deterministic=True)
        execute_when_free(db, "BEGIN IMMEDIATE")
        if rebuild:
            db.execute("INSERT INTO search (search) VALUES ('delete-all')")
            for table in ("posts", "texts", "hashtags", "pool", "counts"):
                db.execute(f"DELETE FROM {table}")
            db.execute("UPDATE totals SET analysis_version = ?, posts = 0", [ANALYSIS_VERSION])

    def add(self, batch: Sequence[AnalyzedPost]) -> Counter[Outcome]:
        require_same_analysis(
            self._name, self._db.execute("SELECT analysis_version FROM totals").fetchone()[0]
        )
        outcomes = Counter(self._add(post, analysis) for post, analysis in batch)
        self._uncommitted += len(batch)
        if self._uncommitted >= POSTS_PER_COMMIT and not self._rebuild:
            self.commit()
            execute_when_free(self._db, "BEGIN IMMEDIATE")
        return outcomes

    def remove(self, ids: Collection[str] = (), authors: Collection[str] = ()) -> int:
        rows = self._db.execute(
            """SELECT key, text_id FROM posts
            WHERE id IN (SELECT value FROM json_each(:ids)) OR key IN (SELECT value FROM json_each(:ids))
            OR (:authors != '[]' AND author_key(author) IN (SELECT value FROM json_each(:authors)))""",
            {
                "ids": orjson.dumps(list(ids)).decode(),
                "authors": orjson.dumps(list(map(author_key, authors))).decode(),
            },
        ).fetchall()
        for key, text_id in rows:
            self._remove(key, text_id)
        if rows:  # until its segments merge, the full-text index keeps deleted words
            self._db.execute("INSERT INTO search (search) VALUES ('optimize')")
        return len(rows)

    def commit(self) -> None:
        self._write_changes()
        self._db.execute("COMMIT")
        self._uncommitted = 0

    def _add(self, post: Post, analysis: Analysis) -> Outcome:
        execute, key = self._db.execute, post.key
        if row := execute("SELECT * FROM posts WHERE key = ?", [key]).fetchone():
            stored = Post._make(row[2:])
            post = reconciled(stored, post)
            if post.text == stored.text:
                if post != stored:
                    execute("REPLACE INTO posts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*row[:2], *post))
                return "duplicates"
            self._remove(key, row[1])
        execute("INSERT INTO posts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (key, self._text_id(analysis), *post))
        self._posts += 1
        for hashtag in analysis.hashtags:
            self._posts_of[hashtag] += 1
        return "replaced" if row else "indexed"

    def _text_id(self, analysis: Analysis) -> int:
        execute, fingerprint = self._db.execute, bytes.fromhex(analysis.fingerprint)
        inserted = execute(
            "INSERT OR IGNORE INTO texts VALUES (NULL, ?, ?, ?, ?)",
            (fingerprint, "\t".join(analysis.hashtags), "\t".join(analysis.concepts), analysis.terms),
        )
        if not (inserted.rowcount and inserted.lastrowid):
            return execute("SELECT id FROM texts WHERE fingerprint = ?", [fingerprint]).fetchone()[0]
        execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", (inserted.lastrowid, analysis.terms))
        for hashtag in analysis.hashtags:
            self._texts_of[hashtag] += 1
            self._counts_of[hashtag].update(analysis.concepts)
        self._pending_counts += len(analysis.hashtags) * len(analysis.concepts)
        if self._pending_counts > _MOST_PENDING_COUNTS:
            self._write_changes()
        return inserted.lastrowid

    def _remove(self, key: str, text_id: int) -> None:
        execute = self._db.execute
        execute("DELETE FROM posts WHERE key = ?", [key])
        row = execute("SELECT hashtags, concepts, terms FROM texts WHERE id = ?", [text_id]).fetchone()
        hashtags, concepts = split_list(row[0]), split_list(row[1])
        self._posts -= 1
        self._posts_of.subtract(hashtags)
        if execute("SELECT 1 FROM posts WHERE text_id = ?", [text_id]).fetchone():
            return
        execute("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)", (text_id, row[2]))
        execute("DELETE FROM texts WHERE id = ?", [text_id])
        self._texts_of.subtract(hashtags)
        for hashtag in hashtags:
            self._counts_of[hashtag].subtract(concepts)

    def _forget_changes(self) -> None:
        self._posts = self._pending_counts = 0
        self._posts_of: Counter[str] = Counter()
        self._texts_of: Counter[str] = Counter()
        self._counts_of: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def _write_changes(self) -> None:
        db, counts_of = self._db, self._counts_of
        hashtags = sorted(self._posts_of.keys() | counts_of.keys())
        db.executemany(
            "INSERT INTO counts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET texts = texts + excluded.texts",
            (
                (hashtag, spelling, "", change)
                if spelling.isalnum()
                else (hashtag, concept_key(spelling), spelling, change)
                for hashtag in hashtags
                for spelling, change in sorted(counts_of[hashtag].items())
                if change
            ),
        )
        db.executemany(
            """INSERT INTO hashtags VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            posts = posts + excluded.posts, texts = texts + excluded.texts, total = total + excluded.total""",
            ((tag, self._posts_of[tag], self._texts_of[tag], counts_of[tag].total()) for tag in hashtags),
        )
        db.executemany(
            "DELETE FROM counts WHERE hashtag = ? AND texts = 0",
            ([tag] for tag in hashtags if min(counts_of[tag].values(), default=0) < 0),
        )
        db.executemany(
            "DELETE FROM hashtags WHERE hashtag = ? AND posts = 0",
            ([tag] for tag in hashtags if self._posts_of[tag] <= 0),
        )
        db.execute("UPDATE totals SET posts = posts + ?", [self._posts])
        self._forget_changes()
