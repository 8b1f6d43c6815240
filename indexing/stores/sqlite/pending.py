"""The tables that follow from the posts: counts, labels and the full-text index."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import orjson

from tkr_search.indexing.batches import batched
from tkr_search.indexing.stores.rows import Row, as_json, split_list
from tkr_search.indexing.text.spellings import concept_key

_MOST_PENDING = 1_000_000
_HASHTAGS_AT_ONCE = 1000
# It reads {hashtag: {"concept ⇥ spelling": change}}, since JSON is quicker than binding each row.
_ADD_COUNTS = """INSERT INTO counts SELECT tag.key, substr(own.key, 1, instr(own.key, char(9)) - 1),
        substr(own.key, instr(own.key, char(9)) + 1), own.value
    FROM json_each(?) AS tag, json_each(tag.value) AS own WHERE 1
    ON CONFLICT DO UPDATE SET texts = texts + excluded.texts"""
_ADD_SIZES = """INSERT INTO hashtags SELECT key, json_extract(value, '$[0]'), json_extract(value, '$[1]'),
        json_extract(value, '$[2]') FROM json_each(?) WHERE 1
    ON CONFLICT DO UPDATE SET
        posts = posts + excluded.posts, texts = texts + excluded.texts, total = total + excluded.total"""
_ADD_TO_POOL = """INSERT INTO pool SELECT key, value FROM json_each(?) WHERE value
    ON CONFLICT DO UPDATE SET hashtags = hashtags + excluded.hashtags"""
_KNOWN = "SELECT hashtag FROM hashtags WHERE hashtag IN (SELECT value FROM json_each(?))"
_COUNTED = """SELECT own.value FROM json_each(?) AS tag, json_each(tag.value) AS own
    WHERE EXISTS (SELECT 1 FROM counts WHERE hashtag = tag.key AND concept = own.value)"""


def _in_order(changes: object) -> list[str]:
    """The parameters of a statement that reads the changes as JSON, in the order of its table."""
    return [orjson.dumps(changes, option=orjson.OPT_SORT_KEYS).decode()]


class _Entries(dict[str, str]):
    """For each spelling, its entry for `_ADD_COUNTS`. `concepts` has each entry's concept."""

    def __init__(self) -> None:
        self.concepts: dict[str, str] = {}

    def __missing__(self, spelling: str) -> str:
        concept = concept_key(spelling)
        self[spelling] = entry = f"{concept}\t" if spelling.isalnum() else f"{concept}\t{spelling}"
        self.concepts[entry] = concept
        return entry

    def in_texts(self, texts: Iterable[str]) -> Iterable[str]:
        joined = "\t".join(filter(None, texts))
        return map(self.__getitem__, joined.split("\t") if joined else ())


class Pending:
    """Changes to those tables, gathered in memory and written in order, to touch far fewer pages."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._clear()

    def _clear(self) -> None:
        self._posts = self._tagged = self._size = 0
        self._hashtag_posts: Counter[str] = Counter()
        # By hashtag, the joined concepts of each text.
        self._gained: defaultdict[str, list[str]] = defaultdict(list)
        self._lost: defaultdict[str, list[str]] = defaultdict(list)
        self._labelled: defaultdict[str, set[int]] = defaultdict(set)
        self._unindexed: set[int] = set()

    def add_posts(self, first_number: int, rows: Sequence[Row]) -> None:
        tagged, labelled = [row.hashtags for row in rows if row.hashtags], self._labelled
        self._posts += len(rows)
        self._tagged += len(tagged)
        self._hashtag_posts.update(split_list("\t".join(tagged)))
        for number, row in enumerate(rows, first_number):
            for label in row.labels:
                labelled[label].add(number)
        self._size += len(rows) + sum([len(row.labels) for row in rows])

    def remove_post(self, number: int, hashtags: str, labels: Sequence[str]) -> None:
        self._posts -= 1
        self._tagged -= bool(hashtags)
        self._hashtag_posts.subtract(split_list(hashtags))
        self.relabel(number, labels, ())

    def relabel(self, number: int, old: Iterable[str], new: Sequence[str]) -> None:
        for label in old:
            self._labelled[label].discard(number)
            self._db.execute("DELETE FROM labels WHERE label = ? AND post = ?", (label, number))
        for label in new:
            self._labelled[label].add(number)
        self._size += 1 + len(new)

    def add_texts(self, first_id: int, rows: Sequence[Row]) -> None:
        self._unindexed.update(range(first_id, first_id + len(rows)))
        for row in rows:
            if row.hashtags:
                self._note_text(self._gained, row.hashtags, row.concepts)
                self.write_if_full()

    def remove_text(self, id: int, hashtags: str, concepts: str, terms: str) -> None:
        if id in self._unindexed:
            self._unindexed.remove(id)
        else:
            self._db.execute("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)", (id, terms))
        self._note_text(self._lost, hashtags, concepts)

    def _note_text(self, texts: defaultdict[str, list[str]], hashtags: str, concepts: str) -> None:
        for hashtag in (tags := split_list(hashtags)):
            texts[hashtag].append(concepts)
        self._size += len(tags) * (1 + concepts.count("\t"))

    def write_if_full(self) -> None:
        if self._size > _MOST_PENDING:
            self.write()

    def write(self) -> None:
        if not self._size:
            return
        db = self._db
        db.execute(
            """INSERT INTO search (rowid, terms)
            SELECT id, terms FROM texts WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id""",
            [as_json(sorted(self._unindexed))],
        )
        db.executemany(
            "INSERT OR IGNORE INTO labels SELECT ?, value FROM json_each(?)",
            ((label, as_json(sorted(self._labelled[label]))) for label in sorted(self._labelled)),
        )
        self._write_counts()
        db.executemany(
            "DELETE FROM counts WHERE hashtag = ? AND texts = 0", ([tag] for tag in sorted(self._lost))
        )
        db.executemany(
            "DELETE FROM hashtags WHERE hashtag = ? AND posts = 0",
            ([tag] for tag, change in self._hashtag_posts.items() if change <= 0),
        )
        db.execute("UPDATE totals SET posts = posts + ?, tagged = tagged + ?", [self._posts, self._tagged])
        self._clear()

    def _write_counts(self) -> None:
        """Adds the changes to `counts`, `hashtags` and `pool`. What falls to 0 is left for the triggers."""
        db, entries, pooled = self._db, _Entries(), Counter[str]()
        for hashtags in batched(sorted(self._hashtag_posts.keys() | self._gained.keys()), _HASHTAGS_AT_ONCE):
            changes: dict[str, dict[str, int]] = {}
            concepts, sizes = {}, {}
            for tag in hashtags:
                gained, lost = self._gained.get(tag, ()), self._lost.get(tag, ())
                own: dict[str, int]
                if len(gained) == 1 and not lost:  # as for most hashtags; a Counter is slow to make
                    own = dict.fromkeys(entries.in_texts(gained), 1)
                else:
                    own = Counter(entries.in_texts(gained))
                    if lost:
                        own.subtract(entries.in_texts(lost))
                changes[tag], concepts[tag] = own, [*{*map(entries.concepts.__getitem__, own)}]
                sizes[tag] = self._hashtag_posts[tag], len(gained) - len(lost), sum(own.values())
            known = {tag: concepts[tag] for (tag,) in db.execute(_KNOWN, [as_json(hashtags)])}
            pooled.update(chain.from_iterable(concepts.values()))
            pooled.subtract(Counter(chain.from_iterable(db.execute(_COUNTED, [as_json(known)]))))
            db.execute(_ADD_COUNTS, _in_order(changes))
            db.execute(_ADD_SIZES, _in_order(sizes))
        db.execute(_ADD_TO_POOL, _in_order(pooled))
