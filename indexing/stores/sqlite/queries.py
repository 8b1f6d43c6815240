"""The SQL of every read."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from tkr_search.indexing.post import PARTS, Analysis
from tkr_search.indexing.stores.labels import Match, Span
from tkr_search.indexing.stores.protocol import (
    EITHER,
    PERIOD_LENGTHS,
    Clause,
    Group,
    Hit,
    Order,
    Selection,
    Unit,
)
from tkr_search.indexing.stores.rows import as_json, split_list, to_post
from tkr_search.indexing.text.terms import hashtag_term

POST_COLUMNS = ", ".join(f"posts.{column}" for column in (*PARTS, "details"))
Sql = tuple[str, dict[str, Any]]  # with its parameters
_MOST_SPANS_TESTED = 50
# It steps from period to period in the index of times. Grouping would sort every post.
_WHOLE_TIMELINE = """WITH RECURSIVE periods (period) AS (
    SELECT substr(min(created_at), 1, :prefix) FROM posts
    UNION ALL SELECT (SELECT substr(min(created_at), 1, :prefix) FROM posts WHERE created_at > period || '~')
    FROM periods WHERE period NOT NULL
) SELECT period, (SELECT count(*) FROM posts WHERE created_at BETWEEN period AND period || '~')
FROM periods WHERE period NOT NULL ORDER BY period"""
_BY_TIME = {"best": "created_at DESC", "newest": "created_at DESC", "oldest": "created_at NULLS LAST"}
_TESTED_PER_KEPT = 2
_IS_SELECTED = "EXISTS (SELECT 1 FROM posts WHERE text_id = hit AND {})"


def to_hit(row: Sequence[Any]) -> Hit:
    fingerprint, hashtags, concepts, terms, score = row[7:12]
    return Hit(
        to_post(row), Analysis(fingerprint.hex(), split_list(hashtags), split_list(concepts), terms), score
    )


def fts_query(selection: Selection, *more_terms: str) -> str:
    """The selection's terms and hashtag in FTS5's query syntax."""
    hashtags = [hashtag_term(selection.hashtag)] if selection.hashtag is not None else []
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
    """The SQL condition for one match of labels.

    One that `leads` lists its posts. Any other is tested on each post, so that a common label, such as a
    language, is not listed for the sake of a few posts.
    """
    negation = "" if match.wanted else "NOT"
    if leads or len(match.spans) > _MOST_SPANS_TESTED:
        return f"{'+' * (not leads)}number {negation} IN ({_labelled(name)})", {name: as_json(match.spans)}
    within = " OR ".join(
        f"label >= :{name}_{at}_0 AND label < :{name}_{at}_1" for at in range(len(match.spans))
    )
    ends = {f"{name}_{at}_{side}": span[side] for at, span in enumerate(match.spans) for side in (0, 1)}
    return f"{negation} EXISTS (SELECT 1 FROM labels WHERE post = number AND ({within or 0}))", ends


def _clause_condition(clause: Clause, parameters: dict[str, Any]) -> str:
    """The SQL condition for a clause of a query. It adds its own to the `parameters`."""
    if isinstance(clause, Group):
        parts = [_clause_condition(part, parameters) for part in clause.parts]
        joined = (" AND " if clause.needs == "all" else " OR ").join(parts)
        return f"{'NOT ' * (clause.needs == 'none')}({joined})"
    name = f"words_{len(parameters)}"
    if clause.texts is None:
        parameters[name] = fts_query(Selection(terms=clause.terms))
        return f"+text_id IN (SELECT rowid FROM search(:{name}))"
    parameters[name] = as_json(clause.texts)
    return f"""+text_id IN (
        SELECT own.id FROM json_each(:{name}) CROSS JOIN texts AS own ON own.fingerprint = from_hex(value))"""


def _likely_narrowest(selection: Selection) -> Match | None:
    """The match to start from: an author, which comes last, or a field's value. None means the period."""
    wanted = [match for match in selection.labels if match.wanted]
    if narrow := [match for match in wanted if match.is_narrow]:
        return narrow[-1]
    return None if selection.since or selection.until else next(iter(wanted), None)


def _sql_conditions(selection: Selection, *, few_posts: bool = False) -> Sql:
    """The selection as a WHERE condition, without its terms and hashtag.

    With `few_posts` to test, SQLite must not start from the labels.
    """
    conditions = ["created_at >= :since"] * bool(selection.since) + ["created_at <= :until"] * bool(
        selection.until
    )
    parameters = {"since": selection.since, "until": selection.until, "match": fts_query(selection)}
    leader = None if few_posts else _likely_narrowest(selection)
    for at, match in enumerate(selection.labels):
        condition, own = _label_condition(match, f"spans_{at}", leads=match is leader)
        conditions.append(condition)
        parameters |= own
    conditions += [_clause_condition(clause, parameters) for clause in selection.clauses]
    if selection.concepts:
        conditions.append(
            """EXISTS (SELECT 1 FROM texts AS own, json_each(:concepts)
            WHERE own.id = text_id AND instr(char(9) || own.concepts || char(9), value))"""
        )
        parameters["concepts"] = as_json([f"\t{spelling}\t" for spelling in selection.concepts])
    return " AND ".join(conditions) or "1", parameters


def sql_clauses(selection: Selection, *, with_texts: bool = True) -> Sql:
    """The FROM and WHERE clauses that give a selection's posts. Without texts, an index may be enough."""
    conditions, parameters = _sql_conditions(selection, few_posts=bool(fts_query(selection)))
    matching = "AND text_id IN (SELECT rowid FROM search(:match))" if parameters["match"] else ""
    texts = "JOIN texts ON texts.id = text_id" if with_texts else ""
    return f"FROM posts {texts} WHERE {conditions} {matching}", parameters


def size(selection: Selection) -> Sql:
    if selection.is_everything:
        return (
            "SELECT posts, posts - (SELECT count(*) FROM posts WHERE created_at IS NULL), tagged FROM totals",
            {},
        )
    clauses, parameters = sql_clauses(selection)
    return f"SELECT count(*), count(created_at), count(nullif(hashtags, '')) {clauses}", parameters


def timeline(selection: Selection, interval: Unit) -> Sql:
    if selection.is_everything:
        return _WHOLE_TIMELINE, {"prefix": PERIOD_LENGTHS[interval]}
    clauses, parameters = sql_clauses(selection, with_texts=False)
    query = f"""SELECT substr(created_at, 1, {PERIOD_LENGTHS[interval]}) AS period, count(*) {clauses}
        GROUP BY period HAVING period NOT NULL ORDER BY period"""
    return query, parameters


def count_labels(selection: Selection, span: Span) -> Sql:
    clauses, parameters = sql_clauses(selection, with_texts=False)
    selected = f"INDEXED BY labels_by_post WHERE post IN (SELECT number {clauses}) AND"
    query = f"""SELECT label, count(*) FROM labels {"WHERE" if selection.is_everything else selected}
        label >= :low AND label < :high GROUP BY label"""
    return query, parameters | {"low": span[0], "high": span[1]}


def _hits(clauses: str, score: str, order: str, copies: bool) -> str:
    """A query whose rows `to_hit` reads. Unless `copies`, each text comes once, as its earliest post."""
    # Beside min(), SQLite takes a group's other columns from the row that holds the minimum.
    earliest = "" if copies else ", min(coalesce(created_at, '') || ' ' || key)"
    return f"""SELECT {POST_COLUMNS}, fingerprint, hashtags, concepts, texts.terms, {score} {earliest}
        {clauses} {"" if copies else "GROUP BY text_id"} ORDER BY {order} LIMIT :limit"""


def _best_hits(scoring: str, selection: Selection, copies: bool) -> Sql:
    """A query for the selection's best hits. `scoring` gives each matching text as `hit`, and its `score`."""
    conditions, parameters = _sql_conditions(selection, few_posts=True)
    scored, selected = f"({scoring})", ""
    if conditions != "1":
        # Testing a text is dearer than scoring it. If enough of the best pass, the others need no test.
        passes = _IS_SELECTED.format(conditions)
        best = f"SELECT hit, score FROM scored ORDER BY score DESC LIMIT {_TESTED_PER_KEPT} * :limit"
        last = f"SELECT score FROM ({best}) WHERE {passes} ORDER BY score DESC LIMIT 1 OFFSET :limit - 1"
        scored, selected = "scored", f"WHERE score >= coalesce(({last}), 0) AND {passes}"
    # Fingerprints break ties, and are fetched only for texts that score as well as the last one kept.
    clauses = f"""FROM (
        WITH scored AS MATERIALIZED ({scoring}), found AS MATERIALIZED (
            SELECT hit, score FROM {scored} {selected}
        )
        SELECT hit, score FROM found
        WHERE score >= (SELECT min(score) FROM (SELECT score FROM found ORDER BY score DESC LIMIT :limit))
        ORDER BY score DESC, (SELECT fingerprint FROM texts WHERE id = hit) LIMIT :limit
    ) JOIN posts ON text_id = hit JOIN texts ON texts.id = hit WHERE {conditions}"""
    return _hits(clauses, "score", "score DESC, fingerprint, created_at, key", copies), parameters


def search(selection: Selection, limit: int, offset: int, copies: bool, order: Order) -> Sql:
    if selection.terms and order == "best":
        scoring = "SELECT rowid AS hit, -bm25(search) AS score FROM search(:match)"
        query, parameters = _best_hits(scoring, selection, copies)
    else:
        clauses, parameters = sql_clauses(selection)
        query = _hits(clauses, "0.0", f"{_BY_TIME[order]}, fingerprint, key", copies)
    # The query ends in "LIMIT :limit", which within it counts the skipped posts too.
    return f"{query} - :offset OFFSET :offset", parameters | {"limit": offset + limit, "offset": offset}


def selected_texts(selection: Selection) -> Sql | None:
    """A query for those texts among `:ids` that have a post of the selection, whatever its terms and hashtag.

    None if every text has one.
    """
    conditions, parameters = _sql_conditions(selection, few_posts=True)
    query = (
        f"SELECT hit FROM (SELECT value AS hit FROM json_each(:ids)) WHERE {_IS_SELECTED.format(conditions)}"
    )
    return None if conditions == "1" else (query, parameters)


def scored_hits(selection: Selection, scores: Mapping[int, int], limit: int) -> Sql:
    """A query for the best hits among texts with those scores, by id."""
    scoring = """SELECT json_extract(value, '$[0]') AS hit, 1.0 * json_extract(value, '$[1]') AS score
        FROM json_each(:scores)"""
    query, parameters = _best_hits(scoring, selection, copies=False)
    return query, parameters | {"scores": as_json([*scores.items()]), "limit": limit}


def copies(selection: Selection, fingerprints: Sequence[str], limit: int) -> Sql:
    conditions, parameters = _sql_conditions(selection, few_posts=True)
    matching = (
        "AND EXISTS (SELECT 1 FROM search(:match) WHERE rowid = text_id)" if parameters["match"] else ""
    )
    clauses = f"""FROM (SELECT key AS place, from_hex(value) AS wanted FROM json_each(:fingerprints))
        CROSS JOIN texts ON fingerprint = wanted CROSS JOIN posts ON text_id = texts.id
        WHERE {conditions} {matching}"""
    query = _hits(clauses, "0.0", "place, created_at, key", copies=True)
    return query, parameters | {"fingerprints": as_json(fingerprints), "limit": limit}


def look_up(ids: Collection[str], keys: Collection[str], labels: Collection[str]) -> Sql:
    clauses = """FROM posts CROSS JOIN texts ON texts.id = text_id WHERE number IN (
        SELECT number FROM posts WHERE id IN (SELECT value FROM json_each(:ids))
        UNION ALL SELECT number FROM posts WHERE key IN (SELECT value FROM json_each(:keys))
        UNION ALL SELECT post FROM labels WHERE label IN (SELECT value FROM json_each(:labels))
    )"""
    parameters = {"ids": as_json([*ids]), "keys": as_json([*keys]), "labels": as_json([*labels]), "limit": -1}
    return _hits(clauses, "0.0", "number", copies=True), parameters


def by_text(selection: Selection) -> Sql:
    clauses, parameters = sql_clauses(selection)
    if selection.is_everything:  # walks the index, so that a sample needs no sorting
        clauses = "FROM texts CROSS JOIN posts ON text_id = texts.id"
    return _hits(clauses, "0.0", "fingerprint, created_at, key", copies=True), parameters | {"limit": -1}
