"""Selections and their counts, in SQL and in FTS5's query syntax."""

import re
from typing import Any

from tkr_search.indexing.stores.labels import Match, Span
from tkr_search.indexing.stores.protocol import EITHER, PERIOD_LENGTHS, Interval, Selection
from tkr_search.indexing.stores.sqlite.rows import as_json
from tkr_search.indexing.text.terms import hashtag_term

Sql = tuple[str, dict[str, Any]]  # with its parameters
_MOST_SPANS_TESTED = 50
# It steps from period to period in the index of times. Grouping would sort every post.
_WHOLE_TIMELINE = """WITH RECURSIVE periods (period) AS (
    SELECT substr(min(created_at), 1, :prefix) FROM posts
    UNION ALL SELECT (SELECT substr(min(created_at), 1, :prefix) FROM posts WHERE created_at > period || '~')
    FROM periods WHERE period NOT NULL
) SELECT period, (SELECT count(*) FROM posts WHERE created_at BETWEEN period AND period || '~')
FROM periods WHERE period NOT NULL ORDER BY period"""


def _hashtag_term(hashtag: str) -> str:
    """FTS5 would split a mistyped "a-b" into a phrase of real terms."""
    return hashtag_term(re.sub(r"[^\w\x80-\U0010ffff]", "#", hashtag))


def fts_query(selection: Selection, *more_terms: str) -> str:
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


def sql_conditions(selection: Selection, *, few_posts: bool = False) -> Sql:
    """All but the terms and the hashtag. With `few_posts` to test, SQLite must not start from the labels."""
    conditions = ["created_at >= :since"] * bool(selection.since) + ["created_at <= :until"] * bool(
        selection.until
    )
    parameters = {"since": selection.since, "until": selection.until, "match": fts_query(selection)}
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


def sql_clauses(selection: Selection, *, with_texts: bool = True) -> Sql:
    """The FROM and WHERE clauses that give a selection's posts. Without texts, an index may be enough."""
    conditions, parameters = sql_conditions(selection, few_posts=bool(fts_query(selection)))
    matching = "AND text_id IN (SELECT rowid FROM search(:match))" if parameters["match"] else ""
    texts = "JOIN texts ON texts.id = text_id" if with_texts else ""
    return f"FROM posts {texts} WHERE {conditions} {matching}", parameters


def size(selection: Selection) -> Sql:
    if selection == Selection():
        return (
            "SELECT posts, posts - (SELECT count(*) FROM posts WHERE created_at IS NULL), tagged FROM totals",
            {},
        )
    clauses, parameters = sql_clauses(selection)
    return f"SELECT count(*), count(created_at), count(nullif(hashtags, '')) {clauses}", parameters


def timeline(selection: Selection, interval: Interval) -> Sql:
    if selection == Selection():
        return _WHOLE_TIMELINE, {"prefix": PERIOD_LENGTHS[interval]}
    clauses, parameters = sql_clauses(selection, with_texts=False)
    query = f"""SELECT substr(created_at, 1, {PERIOD_LENGTHS[interval]}) AS period, count(*) {clauses}
        GROUP BY period HAVING period NOT NULL ORDER BY period"""
    return query, parameters


def count_labels(selection: Selection, span: Span) -> Sql:
    clauses, parameters = sql_clauses(selection, with_texts=False)
    selected = f"INDEXED BY labels_by_post WHERE post IN (SELECT number {clauses}) AND"
    query = f"""SELECT label, count(*) FROM labels {"WHERE" if selection == Selection() else selected}
        label >= :low AND label < :high GROUP BY label"""
    return query, parameters | {"low": span[0], "high": span[1]}
