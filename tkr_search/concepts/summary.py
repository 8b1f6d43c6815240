"""What a hashtag or a search is about, with the evidence."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from tkr_search.concepts.aliases import JOINED_AMONG, find_aliases, merge_aliases
from tkr_search.concepts.contrast import joined_counts
from tkr_search.concepts.hashtags import HashtagCount, largest_hashtags, unknown_hashtag
from tkr_search.concepts.ranking import Concept, choose_ranking, top_concepts
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.protocol import ALL_CONCEPTS, ConceptCount, Counts, Selection, Store
from tkr_search.indexing.text.cleanup import fold
from tkr_search.indexing.text.spellings import best_spelling, concept_key, readable, run_together, words_key
from tkr_search.selection import Described
from tkr_search.tables import Table


@dataclass(frozen=True)
class ConceptWithExamples(Concept):
    examples: list[Post]


@dataclass(frozen=True)
class Summary(Described, Table):
    """A selection's top concepts.

    `texts` counts copies of a post once. `total` is N and `pool_size` is |P| of Eq. 2. `related` has the
    other hashtags on the same posts. If examples were asked for, each concept also has `examples`.
    """

    words: str | None
    ranking: str
    posts: int
    texts: int
    total: int
    pool_size: int
    settled: bool
    concepts: list[Concept]
    related: list[HashtagCount]

    def rows(self) -> Iterable[dict[str, Any]]:
        for each in self.concepts:
            examples = [post.text for post in getattr(each, "examples", ())]
            yield vars(each) | ({"examples": examples} if examples else {})


def _in_words(hashtag: str, counts: Counts) -> str:
    spellings = (
        entry
        for each in counts.concepts
        for entry in each.spellings.items()
        if run_together(readable(entry[0])) == hashtag.replace("_", "")
    )
    return best_spelling(own) if (own := list(spellings)) else hashtag.replace("_", " ")


def summarize(
    store: Store, selection: Selection, described: Described, k: int, examples: int, related: int
) -> Summary:
    """The selection's top k concepts, with `examples` posts for each and `related` hashtags."""
    hashtag = selection.hashtag
    with store.snapshot():
        stats = store.stats()
        least = int(hashtag is not None and stats.settled)
        count = partial(store.count_concepts, selection)
        counts, concepts = top_concepts(store, stats, count, k, least_pool_count=least)
        if not counts.posts and (unknown := unknown_hashtag(store, Selection(hashtag))):
            raise unknown
        if examples:
            counted = {each.concept: each for each in reversed(counts.concepts)}
            concepts = [
                ConceptWithExamples(
                    **vars(each), examples=_posts(store, selection, counted[each.concept], examples)
                )
                for each in concepts
            ]
        return Summary(
            **vars(described),
            words=_in_words(hashtag, counts) if hashtag else None,
            ranking=choose_ranking(stats),
            posts=counts.posts,
            texts=counts.texts,
            total=counts.total,
            pool_size=stats.hashtags,
            settled=stats.settled,
            concepts=concepts,
            related=largest_hashtags(store, selection, related) if related else [],
        )


def _posts(store: Store, selection: Selection, concept: ConceptCount, limit: int) -> list[Post]:
    return [hit.post for hit in store.search(selection._replace(concepts=tuple(concept.spellings)), limit)]


def with_concept(
    store: Store, selection: Selection, concept: str, beside: Selection | None = None
) -> Selection:
    """The selection, narrowed to the posts that count for a concept in any of its spellings.

    In a comparison, the selection `beside` it has a say in which those are.
    """
    words = run_together(fold(concept))
    for at_least in (JOINED_AMONG, ALL_CONCEPTS):
        if beside is None:
            counts = store.count_concepts(selection, at_least)
            every = merge_aliases(counts, find_aliases(counts.concepts)).concepts
        else:
            every = (counts := joined_counts(store, (selection, beside))[0]).concepts
        named = [each for each in every if run_together(each.concept) == words]
        named = named or [each for each in every if words_key(words) in map(concept_key, each.spellings)]
        if named or counts.complete:
            break
    return selection._replace(concepts=tuple(named[0].spellings) if named else (words,))
