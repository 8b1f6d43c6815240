"""Selections and searches, in SQL and in FTS5's query syntax."""

import re
from collections.abc import Mapping
from typing import Any

import orjson

from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.protocol import Selection
from tkr_search.indexing.text.terms import hashtag_term

Sql = tuple[str, dict[str, Any]]  # with its parameters
POST_COLUMNS = ", ".join(f"posts.{column}" for column in Post._fields)


def _hashtag_term(hashtag: str) -> str:
    """FTS5 would split a mistyped "a-b" into a phrase of real terms."""
    return hashtag_term(re.sub(r"[^\w\x80-\U0010ffff]", "#", hashtag))


def _match_of(selection: Selection, *more_terms: str) -> str:
    hashtags = [_hashtag_term(selection.hashtag)] if selection.hashtag is not None else []
    terms = (*selection.terms, *hashtags, *more_terms)
    return " AND ".join('"' + term.replace('"', '""').replace("\0", " ") + '"' for term in terms)


def _period_of(selection: Selection) -> str:
    since = "created_at >= :since" if selection.since else "1"
    return f"{since} AND created_at <= :until" if selection.until else since


def clauses_of(selection: Selection) -> Sql:
    """The FROM and WHERE clauses that give a selection's posts with their texts."""
    match = _match_of(selection)
    matching = "AND text_id IN (SELECT rowid FROM search(:match))" if match else ""
    clauses = f"FROM posts JOIN texts ON texts.id = text_id WHERE {_period_of(selection)} {matching}"
    return clauses, {**selection._asdict(), "match": match}


def _hits(clauses: str, score: str, order: str, copies: bool) -> str:
    """Its rows are a post's six columns, its analysis's four, and the score."""
    # Beside min(), SQLite takes a group's other columns from the row that holds the minimum.
    earliest = "" if copies else ", min(coalesce(created_at, '') || ' ' || key)"
    return f"""SELECT {POST_COLUMNS}, fingerprint, hashtags, concepts, texts.terms, {score} {earliest}
        {clauses} {"" if copies else "GROUP BY text_id"} ORDER BY {order} LIMIT :limit"""


def _best_hits(scoring: str, selection: Selection, copies: bool) -> str:
    """`scoring` gives each matching text's row as `hit`, and its `score`."""
    period = _period_of(selection)
    dated = f"WHERE EXISTS (SELECT 1 FROM posts WHERE text_id = hit AND {period})"
    # Fingerprints break ties, and are fetched only for texts that score as well as the last one kept.
    clauses = f"""FROM (
        WITH scored AS MATERIALIZED (
            SELECT hit, score FROM ({scoring}) {dated if selection.since or selection.until else ""}
        ) SELECT hit, score FROM scored
        WHERE score >= (SELECT min(score) FROM (SELECT score FROM scored ORDER BY score DESC LIMIT :limit))
        ORDER BY score DESC, (SELECT fingerprint FROM texts WHERE id = hit) LIMIT :limit
    ) JOIN posts ON text_id = hit JOIN texts ON texts.id = hit WHERE {period}"""
    return _hits(clauses, "score", "score DESC, fingerprint, created_at, key", copies)


def search(selection: Selection, limit: int, copies: bool, newest_first: bool) -> Sql:
    clauses, parameters = clauses_of(selection)
    if selection.terms and not newest_first:
        scoring = "SELECT rowid AS hit, -bm25(search) AS score FROM search(:match)"
        return _best_hits(scoring, selection, copies), parameters | {"limit": limit}
    return _hits(clauses, "0.0", "created_at DESC, fingerprint, key", copies), parameters | {"limit": limit}


def rank(selection: Selection, weights: Mapping[str, int], limit: int) -> Sql:
    matches = [(_match_of(selection, term), weight) for term, weight in weights.items()]
    scoring = """SELECT search.rowid AS hit, total(weight) AS score FROM (
        SELECT json_extract(value, '$[0]') AS query, json_extract(value, '$[1]') AS weight
        FROM json_each(:matches)
    ) CROSS JOIN search(query) GROUP BY hit"""
    parameters = {**selection._asdict(), "matches": orjson.dumps(matches).decode(), "limit": limit}
    return _best_hits(scoring, selection, copies=False), parameters


def copies(selection: Selection, fingerprint: str, limit: int) -> Sql:
    parameters = {**selection._asdict(), "match": _match_of(selection), "limit": limit}
    matching = (
        "AND EXISTS (SELECT 1 FROM search(:match) WHERE rowid = text_id)" if parameters["match"] else ""
    )
    clauses = f"""FROM texts JOIN posts ON text_id = texts.id
        WHERE fingerprint = :fingerprint AND {_period_of(selection)} {matching}"""
    query = _hits(clauses, "0.0", "created_at, key", copies=True)
    return query, parameters | {"fingerprint": bytes.fromhex(fingerprint)}
