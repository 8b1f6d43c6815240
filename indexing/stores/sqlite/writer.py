"""Writes posts and their counts in one transaction, so that every commit is a whole store."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

import orjson

from tkr_search.indexing.post import Analysis, AnalyzedPost, Post, reconciled
from tkr_search.indexing.stores.labels import post_labels
from tkr_search.indexing.stores.protocol import Notes, Repeat, require_same_analysis
from tkr_search.indexing.stores.sqlite.database import create_tables, execute_when_free
from tkr_search.indexing.stores.sqlite.queries import POST_COLUMNS, as_json, split_list, to_post, to_row
from tkr_search.indexing.text.spellings import concept_key

_MOST_PENDING = 600_000
_APPLY_CHANGES = (
    """INSERT INTO pool SELECT concept, count(DISTINCT hashtag) FROM changes AS new
    WHERE NOT EXISTS (SELECT 1 FROM counts WHERE hashtag = new.hashtag AND concept = new.concept)
    GROUP BY concept ON CONFLICT DO UPDATE SET hashtags = hashtags + excluded.hashtags""",
    """INSERT INTO counts SELECT * FROM changes WHERE 1
    ON CONFLICT DO UPDATE SET texts = texts + excluded.texts""",
    "DELETE FROM changes",
)
# A commit rewrites index pages all over the file, so few large ones keep big stores fast.
POSTS_PER_COMMIT = 200_000
_FIND = f"SELECT {POST_COLUMNS}, number, text_id FROM posts WHERE key = ?"
_PUT = "INTO posts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"


class _PendingCounts:
    """Changes to counts and labels, gathered in memory and written in order, to touch far fewer pages."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("CREATE TEMP TABLE changes (hashtag TEXT, concept TEXT, spelling TEXT, texts INTEGER)")
        self._clear()

    def _clear(self) -> None:
        self._posts = self._tagged = self._size = 0
        self._hashtag_posts: Counter[str] = Counter()
        self._hashtag_texts: Counter[str] = Counter()
        self._hashtag_concepts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._labelled: defaultdict[str, set[int]] = defaultdict(set)

    def add_post(self, number: int, hashtags: Sequence[str], labels: Sequence[str]) -> None:
        self._posts += 1
        self._tagged += bool(hashtags)
        for hashtag in hashtags:
            self._hashtag_posts[hashtag] += 1
        self.relabel(number, (), labels)

    def remove_post(self, number: int, hashtags: Sequence[str], labels: Sequence[str]) -> None:
        self._posts -= 1
        self._tagged -= bool(hashtags)
        self._hashtag_posts.subtract(hashtags)
        self.relabel(number, labels, ())

    def relabel(self, number: int, old: Iterable[str], new: Sequence[str]) -> None:
        for label in old:
            self._labelled[label].discard(number)
            self._db.execute("DELETE FROM labels WHERE label = ? AND post = ?", (label, number))
        for label in new:
            self._labelled[label].add(number)
        self._size += len(new)
        if self._size > _MOST_PENDING:
            self.write()

    def add_text(self, hashtags: Sequence[str], concepts: Sequence[str]) -> None:
        for hashtag in hashtags:
            self._hashtag_texts[hashtag] += 1
            self._hashtag_concepts[hashtag].update(concepts)
        self._size += len(hashtags) * len(concepts)

    def remove_text(self, hashtags: Sequence[str], concepts: Sequence[str]) -> None:
        self._hashtag_texts.subtract(hashtags)
        for hashtag in hashtags:
            self._hashtag_concepts[hashtag].subtract(concepts)
        self._size += len(hashtags) * len(concepts)

    def write(self) -> None:
        if not (self._size or self._posts or self._hashtag_posts):
            return
        db, concepts = self._db, self._hashtag_concepts
        db.executemany(
            "INSERT OR IGNORE INTO labels SELECT ?, value FROM json_each(?)",
            ((label, as_json(sorted(self._labelled[label]))) for label in sorted(self._labelled)),
        )
        hashtags = sorted(self._hashtag_posts.keys() | concepts.keys())
        db.executemany(
            "INSERT INTO changes VALUES (?, ?, ?, ?)",
            (
                (hashtag, spelling, "", change)
                if spelling.isalnum()
                else (hashtag, concept_key(spelling), spelling, change)
                for hashtag in hashtags
                for spelling, change in sorted(concepts[hashtag].items())
                if change
            ),
        )
        for statement in _APPLY_CHANGES:
            db.execute(statement)
        db.executemany(
            """INSERT INTO hashtags VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            posts = posts + excluded.posts, texts = texts + excluded.texts, total = total + excluded.total""",
            (
                (tag, self._hashtag_posts[tag], self._hashtag_texts[tag], concepts[tag].total())
                for tag in hashtags
            ),
        )
        db.executemany(
            "DELETE FROM counts WHERE hashtag = ? AND texts = 0",
            ([tag] for tag in hashtags if min(concepts[tag].values(), default=0) < 0),
        )
        db.executemany(
            "DELETE FROM hashtags WHERE hashtag = ? AND posts = 0",
            ([tag] for tag in hashtags if self._hashtag_posts[tag] <= 0),
        )
        db.execute("UPDATE totals SET posts = posts + ?, tagged = tagged + ?", [self._posts, self._tagged])
        self._clear()


class SqliteWriter:
    def __init__(self, db: sqlite3.Connection, name: str, rebuild: bool) -> None:
        self._db = db
        self._name = name
        self._rebuild = rebuild
        self._uncommitted = 0
        db.execute("PRAGMA cache_size = -140000")
        db.execute("PRAGMA secure_delete = ON")
        if not rebuild:  # emptying a table would then hold it all in memory
            # A statement with triggers first copies each page that it changes, by default to a file.
            db.execute("PRAGMA temp_store = MEMORY")
        execute_when_free(db, "BEGIN IMMEDIATE")
        if rebuild:
            create_tables(db)
        self._pending = _PendingCounts(db)

    def add(self, batch: Sequence[AnalyzedPost]) -> list[Repeat]:
        require_same_analysis(
            self._name, self._db.execute("SELECT analysis_version FROM totals").fetchone()[0]
        )
        repeats = [(stored, post) for post, analysis in batch if (stored := self._add(post, analysis))]
        self._uncommitted += len(batch)
        if self._uncommitted >= POSTS_PER_COMMIT and not self._rebuild:
            self.commit()
            execute_when_free(self._db, "BEGIN IMMEDIATE")
        return repeats

    def rewrite(self, posts: Collection[Post]) -> None:
        for post in posts:
            if row := self._db.execute(_FIND, [post.key]).fetchone():
                self._rewrite(to_post(row), post, *row[-2:])

    def remove(self, posts: Collection[Post]) -> None:
        for post in posts:
            if row := self._db.execute(_FIND, [post.key]).fetchone():
                self._remove(to_post(row), *row[-2:])

    def recall(self, names: Sequence[str]) -> Notes:
        query = "SELECT name, note FROM notes WHERE name IN (SELECT value FROM json_each(?))"
        return {name: orjson.loads(note) for name, note in self._db.execute(query, [as_json(names)])}

    def remember(self, notes: Notes) -> None:
        self._db.executemany("DELETE FROM notes WHERE name = ?", ([name] for name in notes))
        rows = ((name, as_json(note)) for name, note in notes.items() if note)
        self._db.executemany("INSERT INTO notes VALUES (?, ?)", rows)

    def is_awaited(self) -> bool:
        return False

    def commit(self) -> None:
        self._pending.write()
        self._db.execute("COMMIT")
        self._uncommitted = 0

    def _add(self, post: Post, analysis: Analysis) -> Post | None:
        """Adds or updates one post. Returns it as the store had it before, or None if it is new."""
        execute, key, stored = self._db.execute, post.key, None
        if row := execute(_FIND, [key]).fetchone():
            stored, (number, text_id) = to_post(row), row[-2:]
            post = reconciled(stored, post)
            if (post.text, post.language) == (stored.text, stored.language):
                self._rewrite(stored, post, number, text_id)
                return stored
            self._remove(stored, number, text_id)
        added = execute(f"INSERT {_PUT}", (None, key, self._text_id(analysis), *to_row(post)))
        self._pending.add_post(added.lastrowid or 0, analysis.hashtags, post_labels(post))
        return stored

    def _rewrite(self, stored: Post, post: Post, number: int, text_id: int) -> None:
        if post is not stored:
            self._db.execute(f"REPLACE {_PUT}", (number, post.key, text_id, *to_row(post)))
            self._pending.relabel(number, post_labels(stored), post_labels(post))

    def _text_id(self, analysis: Analysis) -> int:
        execute, fingerprint = self._db.execute, bytes.fromhex(analysis.fingerprint)
        inserted = execute(
            "INSERT OR IGNORE INTO texts VALUES (NULL, ?, ?, ?, ?)",
            (fingerprint, "\t".join(analysis.hashtags), "\t".join(analysis.concepts), analysis.terms),
        )
        if not (inserted.rowcount and inserted.lastrowid):
            return execute("SELECT id FROM texts WHERE fingerprint = ?", [fingerprint]).fetchone()[0]
        execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", (inserted.lastrowid, analysis.terms))
        self._pending.add_text(analysis.hashtags, analysis.concepts)
        return inserted.lastrowid

    def _remove(self, post: Post, number: int, text_id: int) -> None:
        execute = self._db.execute
        execute("DELETE FROM posts WHERE number = ?", [number])
        row = execute("SELECT hashtags, concepts, terms FROM texts WHERE id = ?", [text_id]).fetchone()
        hashtags = split_list(row[0])
        self._pending.remove_post(number, hashtags, post_labels(post))
        if not execute("SELECT 1 FROM posts WHERE text_id = ?", [text_id]).fetchone():
            execute("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)", (text_id, row[2]))
            execute("DELETE FROM texts WHERE id = ?", [text_id])
            self._pending.remove_text(hashtags, split_list(row[1]))


def scrub(db: sqlite3.Connection) -> bool:
    """Wipes deleted words from the disk. Returns False if a reader still needs old pages.

    They stay in the full-text index until its segments merge, in the unused space of pages until the file is
    written anew, and in the log until it is emptied.
    """
    execute_when_free(db, "INSERT INTO search (search) VALUES ('optimize')")
    execute_when_free(db, "VACUUM")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
