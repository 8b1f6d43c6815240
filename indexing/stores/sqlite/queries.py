"""Selections and searches, in SQL and in FTS5's query syntax."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from tkr_search.indexing.stores.labels import Match, Span
from tkr_search.indexing.stores.protocol import EITHER, Interval, Order, Selection
from tkr_search.indexing.stores.sqlite.rows import POST_COLUMNS, as_json
from tkr_search.indexing.text.terms import hashtag_term

Sql = tuple[str, dict[str, Any]]  # with its parameters
_BY_TIME = {"best": "created_at DESC", "newest": "created_at DESC", "oldest": "created_at NULLS LAST"}
_TIME_PREFIX = {"month": 7, "day": 10, "hour": 13}
_MOST_SPANS_TESTED = 50


def _hashtag_term(hashtag: str) -> str:
    """FTS5 would split a mistyped "a-b" into a phrase of real terms."""
    return hashtag_term(re.sub(r"[^\w\x80-\U0010ffff]", "#", hashtag))


def _match_of(selection: Selection, *more_terms: str) -> str:
    hashtags = [_hashtag_term(selection.hashtag)] if selection.hashtag is not None else []
    return " AND ".join(
        "("
        + " OR ".join('"' + one.replace('"', '""').replace("\0", " ") + '"' for one in term.split(EITHER))
        + ")"
        for term in (*selection.terms, *hashtags, *more_terms)
    )


def _labelled(spans: str) -> str:
    """A query for the numbers of the posts that have a label within the spans of that parameter."""
    return f"""SELECT post FROM json_each(:{spans}) CROSS JOIN labels
        WHERE label >= json_extract(value, '$[0]') AND label < json_extract(value, '$[1]')"""


def has_label(match: Match) -> Sql:
    return f"{_labelled('spans')} LIMIT 1", {"spans": as_json(match.spans)}


def _label_condition(match: Match, name: str, leads: bool) -> Sql:
    """A condition that `leads` lists its posts. Any other is tested on each post, so that a common label,
    such as a language, is not listed for the sake of a few posts."""
    negation = "" if match.wanted else "NOT"
    if leads or len(match.spans) > _MOST_SPANS_TESTED:
        return f"{'+' * (not leads)}number {negation} IN ({_labelled(name)})", {name: as_json(match.spans)}
    within = " OR ".join(
        f"label >= :{name}_{at}_0 AND label < :{name}_{at}_1" for at in range(len(match.spans))
    )
    ends = {f"{name}_{at}_{side}": span[side] for at, span in enumerate(match.spans) for side in (0, 1)}
    return f"{negation} EXISTS (SELECT 1 FROM labels WHERE post = number AND ({within or 0}))", ends


def _likely_narrowest(selection: Selection) -> Match | None:
    """An author, which comes last, or a field's value; else the period, for which it gives None."""
    wanted = [match for match in selection.labels if match.wanted]
    if narrow := [match for match in wanted if match.is_narrow]:
        return narrow[-1]
    return None if selection.since or selection.until else next(iter(wanted), None)


def _conditions_of(selection: Selection, *, few_posts: bool = False) -> Sql:
    """All but the terms and the hashtag. With `few_posts` to test, SQLite must not start from the labels."""
    conditions = ["created_at >= :since"] * bool(selection.since) + ["created_at <= :until"] * bool(
        selection.until
    )
    parameters = {"since": selection.since, "until": selection.until, "match": _match_of(selection)}
    leader = None if few_posts else _likely_narrowest(selection)
    for at, match in enumerate(selection.labels):
        condition, own = _label_condition(match, f"spans_{at}", leads=match is leader)
        conditions.append(condition)
        parameters |= own
    if selection.concepts:
        conditions.append(
            """EXISTS (SELECT 1 FROM texts AS own, json_each(:concepts)
            WHERE own.id = text_id AND instr(char(9) || own.concepts || char(9), value))"""
        )
        parameters["concepts"] = as_json([f"\t{spelling}\t" for spelling in selection.concepts])
    return " AND ".join(conditions) or "1", parameters


def clauses_of(selection: Selection, *, with_texts: bool = True) -> Sql:
    """The FROM and WHERE clauses that give a selection's posts. Without texts, an index may be enough."""
    conditions, parameters = _conditions_of(selection, few_posts=bool(_match_of(selection)))
    matching = "AND text_id IN (SELECT rowid FROM search(:match))" if parameters["match"] else ""
    texts = "JOIN texts ON texts.id = text_id" if with_texts else ""
    return f"FROM posts {texts} WHERE {conditions} {matching}", parameters


def size(selection: Selection, has_totals: bool) -> Sql:
    if has_totals and selection == Selection():
        return (
            "SELECT posts, posts - (SELECT count(*) FROM posts WHERE created_at IS NULL), tagged FROM totals",
            {},
        )
    clauses, parameters = clauses_of(selection)
    return f"SELECT count(*), count(created_at), count(nullif(hashtags, '')) {clauses}", parameters


def timeline(selection: Selection, interval: Interval) -> Sql:
    clauses, parameters = clauses_of(selection, with_texts=False)
    query = f"""SELECT substr(created_at, 1, {_TIME_PREFIX[interval]}) AS period, count(*) {clauses}
        GROUP BY period HAVING period NOT NULL ORDER BY period"""
    return query, parameters


def count_labels(selection: Selection, span: Span) -> Sql:
    clauses, parameters = clauses_of(selection, with_texts=False)
    selected = f"INDEXED BY labels_by_post WHERE post IN (SELECT number {clauses}) AND"
    query = f"""SELECT label, count(*) FROM labels {"WHERE" if selection == Selection() else selected}
        label >= :low AND label < :high GROUP BY label"""
    return query, parameters | {"low": span[0], "high": span[1]}


def _hits(clauses: str, score: str, order: str, copies: bool) -> str:
    """Its rows are as `to_hit` takes them."""
    # Beside min(), SQLite takes a group's other columns from the row that holds the minimum.
    earliest = "" if copies else ", min(coalesce(created_at, '') || ' ' || key)"
    return f"""SELECT {POST_COLUMNS}, fingerprint, hashtags, concepts, texts.terms, {score} {earliest}
        {clauses} {"" if copies else "GROUP BY text_id"} ORDER BY {order} LIMIT :limit"""


def _best_hits(scoring: str, selection: Selection, copies: bool) -> Sql:
    """`scoring` gives each matching text's row as `hit`, and its `score`."""
    conditions, parameters = _conditions_of(selection, few_posts=True)
    selected = f"WHERE EXISTS (SELECT 1 FROM posts WHERE text_id = hit AND {conditions})"
    # Fingerprints break ties, and are fetched only for texts that score as well as the last one kept.
    clauses = f"""FROM (
        WITH scored AS MATERIALIZED (
            SELECT hit, score FROM ({scoring}) {selected if conditions != "1" else ""}
        ) SELECT hit, score FROM scored
        WHERE score >= (SELECT min(score) FROM (SELECT score FROM scored ORDER BY score DESC LIMIT :limit))
        ORDER BY score DESC, (SELECT fingerprint FROM texts WHERE id = hit) LIMIT :limit
    ) JOIN posts ON text_id = hit JOIN texts ON texts.id = hit WHERE {conditions}"""
    return _hits(clauses, "score", "score DESC, fingerprint, created_at, key", copies), parameters


def search(selection: Selection, limit: int, offset: int, copies: bool, order: Order) -> Sql:
    if selection.terms and order == "best":
        scoring = "SELECT rowid AS hit, -bm25(search) AS score FROM search(:match)"
        query, parameters = _best_hits(scoring, selection, copies)
    else:
        clauses, parameters = clauses_of(selection)
        query = _hits(clauses, "0.0", f"{_BY_TIME[order]}, fingerprint, key", copies)
    # The query ends in "LIMIT :limit", which within it counts the skipped posts too.
    return f"{query} - :offset OFFSET :offset", parameters | {"limit": offset + limit, "offset": offset}


def rank(selection: Selection, weights: Mapping[str, int], limit: int) -> Sql:
    matches = [(_match_of(selection, term), weight) for term, weight in weights.items()]
    scoring = """SELECT search.rowid AS hit, total(weight) AS score FROM (
        SELECT json_extract(value, '$[0]') AS query, json_extract(value, '$[1]') AS weight
        FROM json_each(:matches)
    ) CROSS JOIN search(query) GROUP BY hit"""
    query, parameters = _best_hits(scoring, selection, copies=False)
    return query, parameters | {"matches": as_json(matches), "limit": limit}


def copies(selection: Selection, fingerprints: Sequence[str], limit: int) -> Sql:
    conditions, parameters = _conditions_of(selection, few_posts=True)
    matching = (
        "AND EXISTS (SELECT 1 FROM search(:match) WHERE rowid = text_id)" if parameters["match"] else ""
    )
    clauses = f"""FROM (SELECT key AS place, from_hex(value) AS wanted FROM json_each(:fingerprints))
        CROSS JOIN texts ON fingerprint = wanted CROSS JOIN posts ON text_id = texts.id
        WHERE {conditions} {matching}"""
    query = _hits(clauses, "0.0", "place, created_at, key", copies=True)
    return query, parameters | {"fingerprints": as_json(fingerprints), "limit": limit}


def by_text(selection: Selection) -> Sql:
    clauses, parameters = clauses_of(selection)
    if selection == Selection():  # walks the index, so that a sample needs no sorting
        clauses = "FROM texts CROSS JOIN posts ON text_id = texts.id"
    return _hits(clauses, "0.0", "fingerprint, created_at, key", copies=True), parameters | {"limit": -1}
