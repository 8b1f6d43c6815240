"""Bringing what is derived from posts up to date. It recounts, so repeating it does no harm."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from indexing.batches import batched
from indexing.stores.elastic.clients import Json
from indexing.stores.elastic.counting import buckets_of, exact_terms, tally_hashtags
from indexing.stores.elastic.new_posts import NewPosts
from indexing.stores.elastic.server import Server
from indexing.stores.protocol import Tally

LEADING_CONCEPTS = 256
_PER_REQUEST = 10_000

Write = Callable[[list[Json]], None]


def _texts_with_copies(server: Server, fingerprints: Sequence[str]) -> list[str]:
    """Those with several posts, and those whose one remaining post is still marked as a copy."""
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


def _pool_action(server: Server, hashtag: str, tally: Tally) -> Json:
    if not tally.posts:
        return {"_op_type": "delete", "_index": server.pool, "_id": hashtag}
    leading = {
        "texts": tally.texts,
        "total": tally.total,
        "concepts": list(map(tuple, tally.concepts[:LEADING_CONCEPTS])),
        "complete": len(tally.concepts) <= LEADING_CONCEPTS,
    }
    keys = [concept.key for concept in tally.concepts]
    document = {"hashtag": hashtag, "posts": tally.posts, "concepts": keys, "leading": leading}
    return {"_index": server.pool, "_id": hashtag, "_source": document}


def recount_pool(
    server: Server, hashtags: Sequence[str], new_posts: NewPosts, doubtful: set[str], write: Write
) -> None:
    """A hashtag has none but `new_posts` if the pool lacks it, unless it is `doubtful`."""
    for some in batched(hashtags, _PER_REQUEST // 4):
        older = doubtful.intersection(some).union(
            server.documents(server.pool, some, _source_includes="posts")
        )
        tallies = [(hashtag, new_posts.tally(hashtag)) for hashtag in some if hashtag not in older]
        tallies += tally_hashtags(server, sorted(older)) if older else ()
        write([_pool_action(server, hashtag, tally) for hashtag, tally in tallies])


def totals(server: Server) -> Json:
    pool = server.search(server.pool, size=1, sort=[{"posts": "desc"}], _source=False, track_total_hits=True)[
        "hits"
    ]
    return {
        "posts": server.search(server.posts, track_total_hits=True)["hits"]["total"]["value"],
        "hashtags": pool["total"]["value"],
        "posts_of_largest_hashtag": pool["hits"][0]["sort"][0] if pool["hits"] else 0,
    }
