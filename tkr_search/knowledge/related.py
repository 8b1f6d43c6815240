"""Finding the posts that are about the same thing as a given one, and those that are merely copies of it."""

import math
from collections.abc import Sequence

from indexing.post import Analysis
from indexing.stores.protocol import Selection, Store
from indexing.text.lexicon import shipped_lexicon
from indexing.text.spelling import concept_key, readable
from indexing.text.terms import word_terms

_SEARCH_TERMS = 10
_CANDIDATES = 40
_MOST_RELATED = 20
# Rarity runs from 0, in every post, to 1, in a single post, whatever the size of the store.
_COMMON = 0.25
_PHRASE_BONUS = 0.2
_SAME_STORY = 0.9
_SAME_STORY_UNNAMED = 1.5
_SAME_SUBJECT = 0.45


def keys_of(analysis: Analysis) -> set[str]:
    return set(map(concept_key, analysis.concepts))


def _same_body(post: Analysis, other: Analysis) -> bool:
    """Of two texts with the same concepts: they have several, or one text only adds an author line."""
    return len(post.concepts) >= 3 or post.terms.startswith(other.terms) or other.terms.startswith(post.terms)


def is_copy(post: Analysis, other: Analysis) -> bool:
    """The same text, or the same but for an author line, a cut-off end or a few words of comment."""
    own, theirs = keys_of(post), keys_of(other)
    shared = len(own & theirs)
    is_contained = shared >= 5 and shared >= 0.9 * min(len(own), len(theirs)) and shared >= 0.7 * len(own)
    return (
        post.fingerprint == other.fingerprint or is_contained or (own == theirs and _same_body(post, other))
    )


def term_rarities(store: Store, posts: int, terms: Sequence[str]) -> dict[str, float]:
    """Terms that no post holds are left out."""
    counts = zip(terms, store.term_counts(terms), strict=True)
    return {term: 1 - math.log(count) / math.log(posts + 1) for term, count in counts if count}


def is_name(concept: str) -> bool:
    words = concept.split()
    return len(words) > 1 or words[0] not in shipped_lexicon().ordinary_words


def related_posts(store: Store, posts: int, post: Analysis, subject: str | None) -> list[list[Analysis]]:
    """Two sets, the closer first: posts that share more rare concepts with it than chance would give, and
    posts that name its subject. That is the extractor's phrase, as a key, or else its rarest known name."""
    concepts = {concept_key(spelling): readable(spelling) for spelling in post.concepts}
    terms = {key: word_terms(concept) for key, concept in concepts.items()}
    rarity = term_rarities(store, posts, sorted({term for each in terms.values() for term in each}))
    weights = {
        key: max(rarity.get(term, 0) for term in own) + _PHRASE_BONUS * (len(own) > 1)
        for key, own in terms.items()
        if own
    }
    names = {key for key in weights if is_name(concepts[key])}
    in_names = {term for key in names for term in terms[key]}
    telling = (term for term in rarity if rarity[term] > _COMMON)
    any_of = sorted(telling, key=lambda term: (term not in in_names, -rarity[term], term))[:_SEARCH_TERMS]
    hits = store.search(Selection(), _CANDIDATES, any_of=any_of) if any_of else []
    sharing = [(keys_of(other) & weights.keys(), other) for _, other in hits if not is_copy(post, other)]
    same_story = [
        other
        for shared, other in sharing
        if len(shared) > 1
        and math.fsum(weights[key] for key in shared)
        >= (_SAME_STORY if shared & names else _SAME_STORY_UNNAMED)
    ]
    known = [
        key for key in sorted(names) if weights[key] >= _SAME_SUBJECT and any(key in s for s, _ in sharing)
    ]
    named = max(known, key=lambda key: (key == subject, " " in concepts[key], weights[key]), default=None)
    same_subject = [other for shared, other in sharing if named in shared]
    return [same_story[:_MOST_RELATED], same_subject[:_MOST_RELATED]]
