"""The distinct texts of a corpus, on disk, so that training can shuffle more of them than memory holds."""

from collections.abc import Iterable, Sequence
from typing import Any

from tkr_search.indexing.post import Post, digest
from tkr_search.indexing.temporary import needing_temporary_space, temporary_database
from tkr_search.indexing.text.cleaning import clean
from tkr_search.indexing.text.language import is_english

_MOST_HELD_OUT = 1000


class DistinctTexts(Sequence[str]):
    """Cleaned texts without their copies in any letter case. They stand in order of their hashes, so any
    stretch of them is a fair sample; the first stretch is `held_out`, and no part of the sequence."""

    @needing_temporary_space()
    def __init__(self, posts: Iterable[Post], validation_share: float, all_languages: bool) -> None:
        self._db = db = temporary_database()
        db.execute("CREATE TABLE read (hash TEXT, text TEXT)")
        cleaned = ((clean(post.text), post.lang) for post in posts)
        kept = (text for text, lang in cleaned if text and (all_languages or is_english(text, lang)))
        db.executemany("INSERT INTO read VALUES (?, ?)", ((digest(text.casefold()), text) for text in kept))
        db.execute("CREATE TABLE texts AS SELECT min(text) AS text FROM read GROUP BY hash ORDER BY hash")
        [(self.posts,)] = db.execute("SELECT count(*) FROM read")
        [(texts,)] = db.execute("SELECT count(*) FROM texts")
        held_out = min(_MOST_HELD_OUT, round(texts * validation_share))
        self.held_out = [
            text for (text,) in db.execute("SELECT text FROM texts ORDER BY rowid LIMIT ?", [held_out])
        ]
        self._rows = range(held_out + 1, texts + 1)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        return self._db.execute("SELECT text FROM texts WHERE rowid = ?", [self._rows[index]]).fetchone()[0]
