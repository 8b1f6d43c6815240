"""Finding the posts that are about the same thing as a given one."""

import math

from tkr_search.indexing.post import Analysis
from tkr_search.indexing.stores.protocol import Hit, Selection, Store
from tkr_search.indexing.text.lexicon import shipped_lexicon
from tkr_search.indexing.text.spelling import concept_key, readable
from tkr_search.indexing.text.terms import word_terms
from tkr_search.retrieval.copies import concept_keys, is_same_post
from tkr_search.retrieval.languages import in_english
from tkr_search.retrieval.protocol import Search
from tkr_search.retrieval.words import ByWords, term_rarities

_SEARCH_TERMS = 10
_CANDIDATES = 40
_MOST_RELATED = 20
# Rarities, or sums of them.
_COMMON = 0.25
_PHRASE_BONUS = 0.2
_SAME_STORY = 0.9
_SAME_STORY_UNNAMED = 1.5
_SAME_SUBJECT = 0.45


def is_name(concept: str) -> bool:
    words = concept.split()
    return len(words) > 1 or words[0] not in shipped_lexicon().ordinary_words


def related_posts(store: Store, post: Hit, subject: str | None) -> list[list[Analysis]]:
    """Two sets of other posts, the closer first.

    The first tell the same story: they share more rare concepts with the post than chance would give. The
    second name its subject, which is the concept with the key `subject`, or else its rarest known name.
    """
    concepts = {concept_key(spelling): readable(spelling) for spelling in post.analysis.concepts}
    terms = {key: word_terms(concept) for key, concept in concepts.items()}
    rarity = term_rarities(store, sorted({term for each in terms.values() for term in each}))
    weights = {
        key: max(rarity.get(term, 0) for term in own) + _PHRASE_BONUS * (len(own) > 1)
        for key, own in terms.items()
        if own
    }
    names = {key for key in weights if is_name(concepts[key])}
    in_names = {term for key in names for term in terms[key]}
    telling = (term for term in rarity if rarity[term] > _COMMON)
    sought = sorted(telling, key=lambda term: (term not in in_names, -rarity[term], term))[:_SEARCH_TERMS]
    search = Search(post.post.text, {term: rarity[term] for term in sought}, in_english(store, Selection()))
    others = [
        hit.analysis
        for hit in ByWords(store).retrieve(search, _CANDIDATES).hits
        if not is_same_post(post, hit)
    ]
    sharing = [(concept_keys(other) & weights.keys(), other) for other in others]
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
