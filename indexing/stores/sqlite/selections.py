"""A selection of posts, in SQL and in FTS5's query syntax."""

import re
from collections.abc import Sequence
from typing import Any

from indexing.stores.protocol import Selection
from indexing.text.terms import hashtag_term


def _hashtag_term(hashtag: str) -> str:
    """FTS5 would split a mistyped "a-b" into a phrase of real terms."""
    return hashtag_term(re.sub(r"[^\w\x80-\U0010ffff]", "#", hashtag))


def match_of(selection: Selection, any_of: Sequence[str] = ()) -> str:
    def quoted(term: str) -> str:
        return '"' + term.replace('"', '""').replace("\0", " ") + '"'

    required = [
        *selection.terms,
        *([_hashtag_term(selection.hashtag)] if selection.hashtag is not None else []),
    ]
    either = [f"({' OR '.join(map(quoted, any_of))})"] if any_of else []
    return " AND ".join([*map(quoted, required), *either])


def period_of(selection: Selection) -> str:
    since = "created_at >= :since" if selection.since else "1"
    return f"{since} AND created_at <= :until" if selection.until else since


def clauses_of(selection: Selection) -> tuple[str, dict[str, Any]]:
    """The FROM and WHERE clauses that give a selection's posts with their texts, and their parameters."""
    match = match_of(selection)
    matching = "AND text_id IN (SELECT rowid FROM search(:match))" if match else ""
    clauses = f"FROM posts JOIN texts ON texts.id = text_id WHERE {period_of(selection)} {matching}"
    return clauses, {**selection._asdict(), "match": match}
