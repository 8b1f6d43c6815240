"""What a hashtag or a search is about, with the evidence."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from indexing.post import Post
from indexing.stores.protocol import Selection, Store, Tally
from indexing.text.hashtags import is_hashtag
from indexing.text.spelling import concept_key
from indexing.text.terms import word_terms
from tkr_search.knowledge.ranking import Concept, ranking_for, top_concepts
from tkr_search.knowledge.selections import UnknownHashtag, near_hashtags

_RELATED_HASHTAGS = 6


@dataclass(frozen=True)
class HashtagCount:
    hashtag: str
    posts: int


@dataclass(frozen=True)
class Summary:
    """`texts` counts copies of a post once. `total` is N and `pool_size` is |P| of Eq. 2."""

    hashtag: str | None
    words: str | None
    ranking: str
    posts: int
    texts: int
    total: int
    pool_size: int
    settled: bool
    concepts: list[Concept]


def _in_words(hashtag: str, tally: Tally) -> str:
    key = hashtag.replace("_", "")
    return next((each.concept for each in tally.concepts if each.key == key), hashtag.replace("_", " "))


def summarize(store: Store, selection: Selection, k: int) -> Summary:
    hashtag = selection.hashtag
    with store.snapshot():
        stats = store.stats()
        least = int(hashtag is not None and stats.settled)
        tally, concepts = top_concepts(
            store, stats, partial(store.tally, selection), k, least_pool_count=least
        )
        if hashtag is not None and not tally.posts and not store.tally(Selection(hashtag), 0).posts:
            raise UnknownHashtag(hashtag, near_hashtags(store, hashtag) if is_hashtag(hashtag) else [])
    words = _in_words(hashtag, tally) if hashtag else None
    sizes = (tally.posts, tally.texts, tally.total, stats.hashtags)
    return Summary(hashtag, words, ranking_for(stats), *sizes, stats.settled, concepts)


def related_hashtags(store: Store, selection: Selection, limit: int) -> list[HashtagCount]:
    """The other hashtags on the same posts, most used first."""
    counts = store.hashtags(selection, limit + (selection.hashtag is not None))
    return [HashtagCount(tag, posts) for tag, posts in counts if tag != selection.hashtag][:limit]


def posts_with_concept(store: Store, selection: Selection, concept: str, limit: int) -> list[Post]:
    key = concept_key(concept)
    posts: dict[str, Post] = {}
    for terms in dict.fromkeys([tuple(word_terms(concept)), tuple(word_terms(key))]):
        if terms and len(posts) < limit:
            for post, analysis in store.search(
                selection._replace(terms=selection.terms + terms), 4 * limit + 100
            ):
                if key in map(concept_key, analysis.concepts):
                    posts.setdefault(analysis.fingerprint, post)
    return list(posts.values())[:limit]


def conditions_of(selection: Selection, query: str | None) -> dict[str, Any]:
    return {"hashtag": selection.hashtag, "query": query, "since": selection.since, "until": selection.until}


def describe(store: Store, selection: Selection, query: str | None, k: int, examples: int) -> dict[str, Any]:
    """The JSON of `tkr concepts` and of the HTTP API."""
    result = conditions_of(selection, query) | asdict(summarize(store, selection, k))
    result["related"] = list(map(asdict, related_hashtags(store, selection, _RELATED_HASHTAGS)))
    for concept in result["concepts"] if examples else ():
        posts = posts_with_concept(store, selection, concept["concept"], examples)
        concept["examples"] = [post._asdict() for post in posts]
    return result
