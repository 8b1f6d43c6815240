"""Writes posts and their counts in one transaction, so that every commit is a whole store."""

import sqlite3
from collections.abc import Collection, Sequence
from itertools import count
from typing import Any

import orjson

from tkr_search.indexing.batches import batched
from tkr_search.indexing.post import Post, reconciled
from tkr_search.indexing.stores.labels import post_labels
from tkr_search.indexing.stores.protocol import Notes, Repeat, require_same_analysis
from tkr_search.indexing.stores.rows import Row, as_json, to_post, to_values
from tkr_search.indexing.stores.sqlite.database import create_tables, execute_when_free
from tkr_search.indexing.stores.sqlite.pending import Pending
from tkr_search.indexing.stores.sqlite.queries import POST_COLUMNS

# A commit rewrites index pages all over the file, so few large ones keep big stores fast.
POSTS_PER_COMMIT = 200_000
_MOST_PARAMETERS = 30_000
_FIND = f"SELECT {POST_COLUMNS}, number, text_id FROM posts WHERE key = ?"
_PUT = "INTO posts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"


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
        self._pending = Pending(db)

    def add(self, batch: Sequence[Row]) -> list[Repeat]:
        require_same_analysis(
            self._name, self._db.execute("SELECT analysis_version FROM totals").fetchone()[0]
        )
        keys = set(self._numbers("posts", "key", [row.key for row in batch]))
        new, repeats = list[Row](), list[Repeat]()
        for row in batch:
            if row.key in keys:
                self._insert(new)  # it may repeat one of these
                new.clear()
                repeats.append(self._update(row))
            else:
                keys.add(row.key)
                new.append(row)
        self._insert(new)
        self._pending.write_if_full()
        self._uncommitted += len(batch)
        if self._uncommitted >= POSTS_PER_COMMIT and not self._rebuild:
            self.commit()
            execute_when_free(self._db, "BEGIN IMMEDIATE")
        return repeats

    def rewrite(self, posts: Collection[Post]) -> None:
        for post in posts:
            if row := self._db.execute(_FIND, [post.key]).fetchone():
                self._rewrite(to_post(row), post, *row[-2:])
                self._pending.write_if_full()

    def remove(self, posts: Collection[Post]) -> None:
        for post in posts:
            if row := self._db.execute(_FIND, [post.key]).fetchone():
                self._remove(to_post(row), *row[-2:])
                self._pending.write_if_full()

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

    def _numbers(self, table: str, column: str, values: Sequence[object]) -> dict[Any, int]:
        """The row number of each of the values that the column has."""
        query = f"SELECT {column}, rowid FROM {table} WHERE {column} IN"
        return {
            value: number
            for some in batched(values, _MOST_PARAMETERS)
            for value, number in self._db.execute(f"{query} ({','.join('?' * len(some))})", some)
        }

    def _next_number(self, table: str) -> int:
        return self._db.execute(f"SELECT coalesce(max(rowid), 0) + 1 FROM {table}").fetchone()[0]

    def _insert(self, rows: Sequence[Row]) -> None:
        """Stores posts whose keys are new."""
        if rows:
            self._pending.add_posts(first := self._next_number("posts"), rows)
            numbered = zip(count(first), rows, self._text_ids(rows))
            self._db.executemany(
                f"INSERT {_PUT}",
                [(number, row.key, text_id, *row.values) for number, row, text_id in numbered],
            )

    def _text_ids(self, rows: Sequence[Row]) -> list[int]:
        """The id of each row's text. Those that are new are stored."""
        fingerprints = [bytes.fromhex(row.fingerprint) for row in rows]
        ids, first = self._numbers("texts", "fingerprint", fingerprints), self._next_number("texts")
        new = {own: row for own, row in zip(fingerprints, rows, strict=True) if own not in ids}
        ids.update(zip(new, count(first)))
        self._db.executemany(
            "INSERT INTO texts VALUES (?, ?, ?, ?, ?)",
            [(ids[own], own, row.hashtags, row.concepts, row.terms) for own, row in new.items()],
        )
        self._pending.add_texts(first, list(new.values()))
        return [ids[own] for own in fingerprints]

    def _update(self, row: Row) -> Repeat:
        """Reconciles a stored post with the row that repeats it."""
        found = self._db.execute(_FIND, [row.key]).fetchone()
        stored, again = to_post(found), row.post()
        kept = reconciled(stored, again)
        if (kept.text, kept.language) == (stored.text, stored.language):
            self._rewrite(stored, kept, *found[-2:])
        else:
            self._remove(stored, *found[-2:])
            self._insert([row.with_post(kept)])
        return stored, again

    def _rewrite(self, stored: Post, post: Post, number: int, text_id: int) -> None:
        if post is not stored:
            self._db.execute(f"REPLACE {_PUT}", (number, post.key, text_id, *to_values(post)))
            self._pending.relabel(number, post_labels(stored), post_labels(post))

    def _remove(self, post: Post, number: int, text_id: int) -> None:
        execute = self._db.execute
        execute("DELETE FROM posts WHERE number = ?", [number])
        text = execute("SELECT hashtags, concepts, terms FROM texts WHERE id = ?", [text_id]).fetchone()
        self._pending.remove_post(number, text[0], post_labels(post))
        if not execute("SELECT 1 FROM posts WHERE text_id = ?", [text_id]).fetchone():
            self._pending.remove_text(text_id, *text)
            execute("DELETE FROM texts WHERE id = ?", [text_id])


def scrub(db: sqlite3.Connection) -> bool:
    """Wipes deleted words from the disk. Returns False if a reader still needs old pages.

    They stay in the full-text index until its segments merge, in the unused space of pages until the file is
    written anew, and in the log until it is emptied.
    """
    execute_when_free(db, "INSERT INTO search (search) VALUES ('optimize')")
    execute_when_free(db, "VACUUM")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
