"""Changes to counts and labels, gathered in memory and written in order, which touches far fewer pages."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from tkr_search.indexing.stores.sqlite.rows import as_json
from tkr_search.indexing.text.spelling import concept_key

_MOST_PENDING = 600_000
_APPLY_CHANGES = (
    """INSERT INTO pool SELECT concept, count(DISTINCT hashtag) FROM changes AS new
    WHERE NOT EXISTS (SELECT 1 FROM counts WHERE hashtag = new.hashtag AND concept = new.concept)
    GROUP BY concept ON CONFLICT DO UPDATE SET hashtags = hashtags + excluded.hashtags""",
    """INSERT INTO counts SELECT * FROM changes WHERE 1
    ON CONFLICT DO UPDATE SET texts = texts + excluded.texts""",
    "DELETE FROM changes",
)


class PendingCounts:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("CREATE TEMP TABLE changes (hashtag TEXT, concept TEXT, spelling TEXT, texts INTEGER)")
        self._clear()

    def _clear(self) -> None:
        self._posts = self._tagged = self._size = 0
        self._posts_of: Counter[str] = Counter()
        self._texts_of: Counter[str] = Counter()
        self._counts_of: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._labelled: defaultdict[str, set[int]] = defaultdict(set)

    def add_post(self, number: int, hashtags: Sequence[str], labels: Sequence[str]) -> None:
        self._posts += 1
        self._tagged += bool(hashtags)
        for hashtag in hashtags:
            self._posts_of[hashtag] += 1
        self.relabel(number, (), labels)

    def remove_post(self, number: int, hashtags: Sequence[str], labels: Sequence[str]) -> None:
        self._posts -= 1
        self._tagged -= bool(hashtags)
        self._posts_of.subtract(hashtags)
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
            self._texts_of[hashtag] += 1
            self._counts_of[hashtag].update(concepts)
        self._size += len(hashtags) * len(concepts)

    def remove_text(self, hashtags: Sequence[str], concepts: Sequence[str]) -> None:
        self._texts_of.subtract(hashtags)
        for hashtag in hashtags:
            self._counts_of[hashtag].subtract(concepts)
        self._size += len(hashtags) * len(concepts)

    def write(self) -> None:
        if not (self._size or self._posts or self._posts_of):
            return
        db, counts_of = self._db, self._counts_of
        db.executemany(
            "INSERT OR IGNORE INTO labels SELECT ?, value FROM json_each(?)",
            ((label, as_json(sorted(self._labelled[label]))) for label in sorted(self._labelled)),
        )
        hashtags = sorted(self._posts_of.keys() | counts_of.keys())
        db.executemany(
            "INSERT INTO changes VALUES (?, ?, ?, ?)",
            (
                (hashtag, spelling, "", change)
                if spelling.isalnum()
                else (hashtag, concept_key(spelling), spelling, change)
                for hashtag in hashtags
                for spelling, change in sorted(counts_of[hashtag].items())
                if change
            ),
        )
        for statement in _APPLY_CHANGES:
            db.execute(statement)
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
        db.execute("UPDATE totals SET posts = posts + ?, tagged = tagged + ?", [self._posts, self._tagged])
        self._clear()
