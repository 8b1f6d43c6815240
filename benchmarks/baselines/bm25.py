"""A store's own BM25 on any of the terms, which the product does not use."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from tkr_search.indexing.stores.elastic.clients import parse_address
from tkr_search.indexing.stores.elastic.queries import first_copies
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.protocol import Selection


def bm25_posts(location: str, terms: Sequence[str], limit: int, copies: bool) -> list[tuple[str, str]]:
    """The ids and texts of the best posts."""
    if "://" in location:
        with closing(Server(parse_address(location))) as server:
            query = {
                "must": {"match": {"terms": " ".join(terms)}},
                "filter": [] if copies else [first_copies(server, Selection())],
            }
            hits = server.search(server.posts, size=limit, query={"bool": query})["hits"]["hits"]
        return [(hit["_source"]["id"], hit["_source"]["text"]) for hit in hits]
    with closing(sqlite3.connect(location)) as db:
        return db.execute(
            f"""SELECT id, text
            FROM (SELECT rowid AS hit, rank FROM search(:match) ORDER BY rank LIMIT :limit)
            JOIN posts ON text_id = hit {"" if copies else "GROUP BY hit"} ORDER BY rank LIMIT :limit""",
            {"match": " OR ".join(f'"{term}"' for term in terms), "limit": limit},
        ).fetchall()
