"""Finding the posts that are about the same thing as a given one, and those that are merely copies of it."""

import math
from collections.abc import Sequence

from indexing.post import Analysis
from indexing.stores.protocol import Selection, Store
from indexing.text.lexicon import shipped_lexicon
from indexing.text.spelling import concept_key, readable
from indexing.text.terms import word_terms

_SEARCH_TERMS = 8
_CANDIDATES = 40
_MOST_RELATED = 20
# Rarity runs from 0, in every post, to 1, in a single post, whatever the size of the store.
_COMMON = 0.25
_SAME_STORY = 1.15
_SAME_SUBJECT = 0.6


def keys_of(analysis: Analysis) -> set[str]:
    return set(map(concept_key, analysis.concepts))


def is_copy(post: Analysis, other: Analysis) -> bool:
    """The same text, or the same but for an author line, a cut-off end or a few words of comment."""
    own, theirs = keys_of(post), keys_of(other)
    shared = len(own & theirs)
    is_contained = shared >= 5 and shared >= 0.9 * min(len(own), len(theirs)) and shared >= 0.7 * len(own)
    return post.fingerprint == other.fingerprint or is_contained or (own == theirs and shared >= 3)


def term_rarities(store: Store, posts: int, terms: Sequence[str]) -> dict[str, float]:
    """Terms that no post holds are left out."""
    counts = zip(terms, store.term_counts(terms), strict=True)
    return {term: 1 - math.log(count) / math.log(posts + 1) for term, count in counts if count}


def is_name(concept: str) -> bool:
    words = concept.split()
    return len(words) > 1 or words[0] not in shipped_lexicon().ordinary_words


def related_posts(store: Store, posts: int, post: Analysis, subject: str | None) -> list[Analysis]:
    """Those that share more rare concepts with it than chance would give, one of them a name; or else
    those that name its `subject`, the key of the extractor's phrase."""
    concepts = {concept_key(spelling): readable(spelling) for spelling in post.concepts}
    terms = {key: word_terms(concept) for key, concept in concepts.items()}
    rarity = term_rarities(store, posts, sorted({term for each in terms.values() for term in each}))
    weights = {
        key: max(rarity.get(term, 0) for term in own) + 0.2 * (len(own) > 1)
        for key, own in terms.items()
        if own
    }
    names = {key for key in weights if is_name(concepts[key])}
    searched = {term for key in names for term in terms[key] if rarity.get(term, 0) > _COMMON}
    searched |= set(sorted(rarity, key=rarity.__getitem__)[-_SEARCH_TERMS // 2 :])
    if not names or not searched:
        return []
    any_of = sorted(searched, key=lambda term: (-rarity[term], term))[:_SEARCH_TERMS]
    found = [
        other
        for _, other in store.search(Selection(), _CANDIDATES, any_of=any_of)
        if not is_copy(post, other)
    ]
    sharing = [(keys_of(other) & weights.keys(), other) for other in found]
    same_story = [
        other
        for shared, other in sharing
        if len(shared) > 1 and shared & names and math.fsum(weights[key] for key in shared) >= _SAME_STORY
    ]
    if same_story or subject not in names or weights[subject] < _SAME_SUBJECT:
        return same_story[:_MOST_RELATED]
    return [other for shared, other in sharing if subject in shared][:_MOST_RELATED]
