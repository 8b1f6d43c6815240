"""What a hashtag or a search is about, with the evidence."""

from dataclasses import dataclass
from functools import partial

from tkr_search.concepts.hashtags import HashtagCount, largest_hashtags, unknown_hashtag
from tkr_search.concepts.ranking import Concept, ranking_for, top_concepts
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.protocol import Counts, Selection, Store
from tkr_search.indexing.text.spelling import concept_key
from tkr_search.indexing.text.terms import word_terms


@dataclass(frozen=True)
class ConceptWithExamples(Concept):
    examples: list[Post]


@dataclass(frozen=True)
class Summary:
    """`texts` counts copies of a post once. `total` is N and `pool_size` is |P| of Eq. 2. `related` has the
    other hashtags on the same posts. If examples were asked for, each concept also has `examples`."""

    hashtag: str | None
    words: str | None
    ranking: str
    posts: int
    texts: int
    total: int
    pool_size: int
    settled: bool
    concepts: list[Concept]
    query: str | None
    since: str | None
    until: str | None
    related: list[HashtagCount]


def _in_words(hashtag: str, counts: Counts) -> str:
    key = hashtag.replace("_", "")
    return next((each.concept for each in counts.concepts if each.key == key), hashtag.replace("_", " "))


def summarize(
    store: Store, selection: Selection, query: str | None, k: int, examples: int, related: int
) -> Summary:
    """`query` is the one that `selection` was made from."""
    hashtag = selection.hashtag
    with store.snapshot():
        stats = store.stats()
        least = int(hashtag is not None and stats.settled)
        count = partial(store.count_concepts, selection)
        counts, concepts = top_concepts(store, stats, count, k, least_pool_count=least)
        if not counts.posts and (unknown := unknown_hashtag(store, Selection(hashtag))):
            raise unknown
        if examples:
            concepts = [
                ConceptWithExamples(
                    **vars(each), examples=posts_with_concept(store, selection, each.concept, examples)
                )
                for each in concepts
            ]
        return Summary(
            hashtag=hashtag,
            words=_in_words(hashtag, counts) if hashtag else None,
            ranking=ranking_for(stats),
            posts=counts.posts,
            texts=counts.texts,
            total=counts.total,
            pool_size=stats.hashtags,
            settled=stats.settled,
            concepts=concepts,
            query=query,
            since=selection.since,
            until=selection.until,
            related=largest_hashtags(store, selection, related) if related else [],
        )


def posts_with_concept(store: Store, selection: Selection, concept: str, limit: int) -> list[Post]:
    """One for each text. The concept is sought as written, then with its words run together."""
    key = concept_key(concept)
    posts: dict[str, Post] = {}
    for terms in dict.fromkeys([tuple(word_terms(concept)), tuple(word_terms(key))]):
        if terms and len(posts) < limit:
            for hit in store.search(selection._replace(terms=selection.terms + terms), 4 * limit + 100):
                if key in map(concept_key, hit.analysis.concepts):
                    posts.setdefault(hit.analysis.fingerprint, hit.post)
    return list(posts.values())[:limit]
