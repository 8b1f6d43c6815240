"""Queries that list posts in some order. Their rows are as `to_hit` takes them."""

from collections.abc import Mapping, Sequence

from tkr_search.indexing.stores.protocol import Order, Selection
from tkr_search.indexing.stores.sqlite.queries import Sql, fts_query, sql_clauses, sql_conditions
from tkr_search.indexing.stores.sqlite.rows import POST_COLUMNS, as_json

_BY_TIME = {"best": "created_at DESC", "newest": "created_at DESC", "oldest": "created_at NULLS LAST"}
_LIGHT_SHARE = 0.1
_MOST_LIGHT_TERMS = 30
_LAST_KEPT = "(SELECT min(score) FROM (SELECT score FROM {} ORDER BY score DESC LIMIT :limit))"


def _hits(clauses: str, score: str, order: str, copies: bool) -> str:
    # Beside min(), SQLite takes a group's other columns from the row that holds the minimum.
    earliest = "" if copies else ", min(coalesce(created_at, '') || ' ' || key)"
    return f"""SELECT {POST_COLUMNS}, fingerprint, hashtags, concepts, texts.terms, {score} {earliest}
        {clauses} {"" if copies else "GROUP BY text_id"} ORDER BY {order} LIMIT :limit"""


def _best_hits(scoring: str, selection: Selection, copies: bool, rescoring: str = "") -> Sql:
    """`scoring` gives each matching text's row as `hit`, and its `score`. `rescoring` reads those of the
    selection as `found`, and gives the same two."""
    conditions, parameters = sql_conditions(selection, few_posts=True)
    selected = f"WHERE EXISTS (SELECT 1 FROM posts WHERE text_id = hit AND {conditions})"
    final = "rescored" if rescoring else "found"
    # Fingerprints break ties, and are fetched only for texts that score as well as the last one kept.
    clauses = f"""FROM (
        WITH found AS MATERIALIZED (
            SELECT hit, score FROM ({scoring}) {selected if conditions != "1" else ""}
        ), rescored AS MATERIALIZED ({rescoring or "SELECT 0"})
        SELECT hit, score FROM {final} WHERE score >= {_LAST_KEPT.format(final)}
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


def light_terms(weights: Mapping[str, int]) -> dict[str, int]:
    """The lightest terms, up to a tenth of the whole weight. They are as a rule the commonest."""
    light, room = {}, _LIGHT_SHARE * sum(weights.values())
    for term in sorted(weights, key=weights.__getitem__)[:_MOST_LIGHT_TERMS]:
        if (room := room - weights[term]) >= 0:
            light[term] = weights[term]
    return light


def _with_light_terms(light: Mapping[str, int]) -> Sql:
    held = "".join(
        f" + {weight:d} * (instr(' ' || terms || ' ', :light_{at}) > 0)"
        for at, weight in enumerate(light.values())
    )
    query = f"""SELECT hit, score {held} AS score FROM found CROSS JOIN texts ON id = hit
        WHERE found.score + {sum(light.values()):d} >= {_LAST_KEPT.format("found")}"""
    return query, {f"light_{at}": f" {term} " for at, term in enumerate(light)}


def rank(selection: Selection, weights: Mapping[str, int], limit: int, light: Mapping[str, int]) -> Sql:
    """The texts that hold the `light` terms are not listed. Those terms are looked for in the texts that
    they could lift among the best, so a text that holds no others is missed."""
    matches = [(fts_query(selection, term), weight) for term, weight in weights.items() if term not in light]
    scoring = """SELECT search.rowid AS hit, total(weight) AS score FROM (
        SELECT json_extract(value, '$[0]') AS query, json_extract(value, '$[1]') AS weight
        FROM json_each(:matches)
    ) CROSS JOIN search(query) GROUP BY hit"""
    rescoring, of_light = _with_light_terms(light) if light else ("", {})
    query, parameters = _best_hits(scoring, selection, False, rescoring)
    return query, parameters | of_light | {"matches": as_json(matches), "limit": limit}


def copies(selection: Selection, fingerprints: Sequence[str], limit: int) -> Sql:
    conditions, parameters = sql_conditions(selection, few_posts=True)
    matching = (
        "AND EXISTS (SELECT 1 FROM search(:match) WHERE rowid = text_id)" if parameters["match"] else ""
    )
    clauses = f"""FROM (SELECT key AS place, from_hex(value) AS wanted FROM json_each(:fingerprints))
        CROSS JOIN texts ON fingerprint = wanted CROSS JOIN posts ON text_id = texts.id
        WHERE {conditions} {matching}"""
    query = _hits(clauses, "0.0", "place, created_at, key", copies=True)
    return query, parameters | {"fingerprints": as_json(fingerprints), "limit": limit}


def by_text(selection: Selection) -> Sql:
    clauses, parameters = sql_clauses(selection)
    if selection == Selection():  # walks the index, so that a sample needs no sorting
        clauses = "FROM texts CROSS JOIN posts ON text_id = texts.id"
    return _hits(clauses, "0.0", "fingerprint, created_at, key", copies=True), parameters | {"limit": -1}
