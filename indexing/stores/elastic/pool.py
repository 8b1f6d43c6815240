"""The pool: a document for each hashtag, with its size and its `leading` concepts, ready to rank.

Each of a hashtag's concept keys stands once in the pool, so the documents that hold a key number its
hashtags. A small hashtag's document holds its keys, and is counted anew whenever it changes. A large one's
keys are in further documents, each `part_of` it, so that new posts need only be added to what is there.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tkr_search.indexing.batches import batched
from tkr_search.indexing.post import digest
from tkr_search.indexing.stores.elastic.chains import Write
from tkr_search.indexing.stores.elastic.clients import Json
from tkr_search.indexing.stores.elastic.queries import concepts_by_hashtag, count_terms
from tkr_search.indexing.stores.elastic.server import Server, in_parts
from tkr_search.indexing.stores.protocol import ConceptCount, Counts, merge_spellings

LEADING_CONCEPTS = 256
LARGE_POSTS = 500
# Adding wears the leading concepts down, so a hashtag is counted anew once it has grown by this share.
MOST_GROWTH = 0.05
_HASHTAGS: Json = {"exists": {"field": "hashtag"}}
_KEYS_PER_DOCUMENT = 2000
_HASHTAGS_AT_ONCE = 2500


def read(server: Server, hashtags: Sequence[str]) -> dict[str, Json]:
    """The documents of those hashtags that exist, by hashtag."""
    return server.documents(server.pool, hashtags, _source_includes="posts,leading")


def leading_counts(document: Json) -> Counts:
    """The counts of the leading concepts in a hashtag's document."""
    leading = document["leading"]
    concepts = [ConceptCount(*each) for each in leading["concepts"]]
    return Counts(document["posts"], leading["texts"], leading["total"], concepts, leading["complete"])


def _head(server: Server, hashtag: str, counts: Counts, ceiling: int, **growth: int) -> Json:
    """The action that writes a hashtag's document.

    No concept that `counts` lacks has more texts than `ceiling`.
    """
    dropped = counts.concepts[LEADING_CONCEPTS:]
    leading = {
        "texts": counts.texts,
        "total": counts.total,
        "concepts": list(map(tuple, counts.concepts[:LEADING_CONCEPTS])),
        "complete": counts.complete and not dropped,
        "ceiling": max(ceiling, dropped[0].texts if dropped else 0),
    }
    source = {"hashtag": hashtag, "posts": counts.posts, "leading": leading | growth}
    return {"_index": server.pool, "_id": hashtag, "_source": source}


def _parts(server: Server, hashtag: str, keys: Sequence[str]) -> Iterator[Json]:
    for some in batched(keys, _KEYS_PER_DOCUMENT):
        key = f"#{digest(hashtag, *some)}"  # which no hashtag is
        yield {
            "_index": server.pool,
            "_id": key,
            "_source": {"key": key, "part_of": hashtag, "concepts": some},
        }


def _written_anew(server: Server, hashtag: str, counts: Counts) -> list[Json]:
    if not counts.posts:
        return [{"_op_type": "delete", "_index": server.pool, "_id": hashtag}]
    keys = [concept.key for concept in counts.concepts]
    if counts.posts >= LARGE_POSTS or len(keys) > _KEYS_PER_DOCUMENT:
        head = _head(server, hashtag, counts, 0, counted_posts=counts.posts)
        return [head, *_parts(server, hashtag, keys)]
    head = _head(server, hashtag, counts, 0)
    head["_source"]["concepts"] = keys
    return [head]


def _has_room(document: Json, added: Counts) -> bool:
    return document["posts"] + added.posts <= document["leading"].get("counted_posts", 0) * (1 + MOST_GROWTH)


def _added_to(server: Server, hashtag: str, document: Json, added: Counts) -> list[Json]:
    """The actions that add new posts' counts to a large hashtag.

    A concept that is not among the leading ones has an unknown count, so the list is cut to those that no
    other can have passed.
    """
    old = leading_counts(document)
    listed = {concept.key for concept in old.concepts}
    unlisted = [concept for concept in added.concepts if concept.key not in listed]
    keys, ceiling = [concept.key for concept in unlisted], document["leading"]["ceiling"]
    spellings: Counter[str] = Counter()
    for concept in (*old.concepts, *added.concepts):
        spellings.update(concept.spellings if old.complete or concept.key in listed else {})
    concepts = merge_spellings(spellings.items())
    if keys and not old.complete:
        ceiling += unlisted[0].texts
        concepts = [concept for concept in concepts if concept.texts > ceiling]
        held = count_terms(server, server.pool, "concepts", keys, {"term": {"part_of": hashtag}})
        keys = [key for key, parts in zip(keys, held, strict=True) if not parts]
    counts = Counts(
        old.posts + added.posts, old.texts + added.texts, old.total + added.total, concepts, old.complete
    )
    head = _head(server, hashtag, counts, ceiling, counted_posts=document["leading"]["counted_posts"])
    return [head, *_parts(server, hashtag, keys)]


def _part_ids(server: Server, hashtags: list[str]) -> list[str]:
    query = {"terms": {"part_of": hashtags}}
    return [hit["_id"] for hit in server.every_hit(server.pool, [{"key": "asc"}], query=query, _source=False)]


def _updates(
    server: Server, hashtags: list[str], added_to: Callable[[str], Counts], doubtful: set[str]
) -> list[Json]:
    known, actions, anew = read(server, hashtags), [], []
    for hashtag in hashtags:
        if hashtag not in doubtful and hashtag not in known:
            actions += _written_anew(server, hashtag, added_to(hashtag))
        elif hashtag not in doubtful and _has_room(known[hashtag], added := added_to(hashtag)):
            actions += _added_to(server, hashtag, known[hashtag], added)
        else:
            anew.append(hashtag)
    for counts in in_parts(anew, len(hashtags), lambda part: list(concepts_by_hashtag(server, part))):
        actions += (action for each in counts for action in _written_anew(server, *each))
    stale = {id for ids in in_parts(anew, len(hashtags), partial(_part_ids, server)) for id in ids}
    stale -= {action["_id"] for action in actions}
    return actions + [{"_op_type": "delete", "_index": server.pool, "_id": id} for id in stale]


def update(
    server: Server,
    hashtags: Sequence[str],
    added_to: Callable[[str], Counts],
    doubtful: set[str],
    write: Write,
) -> None:
    """Brings the hashtags up to date. `added_to` gives what new posts add to one.

    The server counts the `doubtful` ones anew: those that lost a post, or that a dead writer touched.
    """
    actions: list[Json] = []
    with ThreadPoolExecutor(1) as thread:  # the server takes some while the next are counted
        for some in batched(hashtags, _HASHTAGS_AT_ONCE):
            writing = thread.submit(write, actions)
            actions = _updates(server, some, added_to, doubtful)
            writing.result()
    write(actions)


def largest(server: Server, limit: int, prefix: str) -> list[tuple[str, int]]:
    query = {"prefix": {"hashtag": prefix}} if prefix else _HASHTAGS
    order = [{"posts": "desc"}, {"hashtag": "asc"}]
    hits = server.search(server.pool, size=limit, query=query, sort=order, _source=False)["hits"]["hits"]
    return [(hit["_id"], hit["sort"][0]) for hit in hits]


def totals(server: Server) -> Json:
    def count(index: str, query: Json) -> int:
        return server.search(index, query=query, track_total_hits=True)["hits"]["total"]["value"]

    return {
        "posts": count(server.posts, {"match_all": {}}),
        "hashtags": count(server.pool, _HASHTAGS),
        "posts_of_largest_hashtag": sum(posts for _, posts in largest(server, 1, "")),
    }
