"""Recounting, after posts have changed, their chains of copies, the pool and the totals.

Everything is counted anew from the posts, so doing it twice does no harm.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from tkr_search.indexing.batches import batched
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.counting import buckets_of, count_concepts_of_each, exact_terms
from tkr_search.indexing.stores.elastic.new_posts import NewPosts
from tkr_search.indexing.stores.elastic.server import Server
from tkr_search.indexing.stores.protocol import Counts

LEADING_CONCEPTS = 256
_PER_REQUEST = 10_000

Write = Callable[[list[Json]], None]


def _texts_with_copies(server: Server, fingerprints: Sequence[str]) -> list[str]:
    """The fingerprints whose chain of copies needs mending: texts with several posts, and texts whose one
    remaining post is still marked as a copy."""
    terms = exact_terms("fingerprint", len(fingerprints), execution_hint="map")
    found = server.search(
        server.posts,
        query={"terms": {"fingerprint": fingerprints}},
        aggs={
            "several": {"terms": {**terms["terms"], "min_doc_count": 2}},
            "marked": {"filter": {"term": {"is_copy": True}}, "aggs": {"texts": terms}},
        },
    )["aggregations"]
    return list(
        {bucket["key"] for bucket in buckets_of(found["several"]) + buckets_of(found["marked"]["texts"])}
    )


def _relinks(server: Server, fingerprints: Sequence[str]) -> Iterator[Json]:
    hits = server.every_hit(
        server.posts,
        sort=[{"fingerprint": "asc"}, {"created_at": {"order": "asc", "missing": "_first"}}, {"key": "asc"}],
        query={"terms": {"fingerprint": fingerprints}},
        _source=["created_at", "is_copy", "previous_copy_at"],
    )
    for _, copies in groupby(hits, key=lambda hit: hit["sort"][0]):
        link: Json = {"is_copy": None, "previous_copy_at": None}
        for hit in copies:
            if any(hit["_source"].get(name) != value for name, value in link.items()):
                yield {"_op_type": "update", "_index": server.posts, "_id": hit["_id"], "doc": link}
            link = {"is_copy": True, "previous_copy_at": hit["_source"].get("created_at")}


def link_copies(server: Server, fingerprints: Sequence[str], write: Write) -> None:
    copied = (
        text for some in batched(fingerprints, _PER_REQUEST) for text in _texts_with_copies(server, some)
    )
    for some in batched(copied, _PER_REQUEST):
        for actions in batched(_relinks(server, some), _PER_REQUEST):
            write(actions)


def _pool_action(server: Server, hashtag: str, counts: Counts) -> Json:
    if not counts.posts:
        return {"_op_type": "delete", "_index": server.pool, "_id": hashtag}
    leading = {
        "texts": counts.texts,
        "total": counts.total,
        "concepts": list(map(tuple, counts.concepts[:LEADING_CONCEPTS])),
        "complete": len(counts.concepts) <= LEADING_CONCEPTS,
    }
    keys = [concept.key for concept in counts.concepts]
    document = {"hashtag": hashtag, "posts": counts.posts, "concepts": keys, "leading": leading}
    return {"_index": server.pool, "_id": hashtag, "_source": document}


def recount_pool(
    server: Server, hashtags: Sequence[str], new_posts: NewPosts, changed_otherwise: set[str], write: Write
) -> None:
    """Writes each hashtag's document in the pool anew.

    A hashtag that the pool lacks usually has only `new_posts`, and is counted from those, which is quick.
    The server counts the others, and those in `changed_otherwise`: hashtags that lost a post to an edit or
    a removal, or that a dead writer touched.
    """
    for some in batched(hashtags, _PER_REQUEST // 4):
        older = changed_otherwise.intersection(some).union(
            server.documents(server.pool, some, _source_includes="posts")
        )
        counted = [(hashtag, new_posts.count_concepts(hashtag)) for hashtag in some if hashtag not in older]
        counted += count_concepts_of_each(server, sorted(older)) if older else ()
        write([_pool_action(server, hashtag, counts) for hashtag, counts in counted])


def totals(server: Server) -> Json:
    pool = server.search(server.pool, size=1, sort=[{"posts": "desc"}], _source=False, track_total_hits=True)[
        "hits"
    ]
    return {
        "posts": server.search(server.posts, track_total_hits=True)["hits"]["total"]["value"],
        "hashtags": pool["total"]["value"],
        "posts_of_largest_hashtag": pool["hits"][0]["sort"][0] if pool["hits"] else 0,
    }
