"""The posts worth reading for a question put to the whole corpus."""

import math
from itertools import pairwise
from typing import NamedTuple

from indexing.post import Analysis, Post
from indexing.stores.protocol import Selection, Store
from indexing.text.analysis import analyze
from indexing.text.cleaning import clean, fold
from indexing.text.spelling import concept_key
from indexing.text.terms import query_terms, word_terms
from indexing.text.tokens import english_stop_words
from tkr_search.knowledge.related import is_copy, term_rarities
from tkr_search.knowledge.summary import summarize

_CANDIDATES = 60
_MOST_TERMS = 24
_MOST_TOPICS = 2
_FEWEST_TOPIC_TEXTS = 5
_WEIGHT_OF_TOPIC = 0.15


class Retrieved(NamedTuple):
    """Until it is reranked, `relevance` is the post's share of the question's words, weighted by rarity."""

    post: Post
    relevance: float


def _content_terms(question: str) -> list[str]:
    words = [word for word in question.split() if fold(word).strip("?,.!\"'") not in english_stop_words()]
    return list(query_terms(" ".join(words)) or query_terms(question))


def _topic_terms(store: Store, question: Analysis, within: Selection) -> set[str]:
    """The words of the top concepts of the hashtags that the question names, with or without "#"."""
    keys = list(map(concept_key, question.concepts))
    pairs = [first + second for first, second in pairwise(keys)]
    named = dict.fromkeys([*filter(None, [within.hashtag]), *question.hashtags, *pairs, *keys])
    sizes = {tag: store.tally(Selection(tag), 0).texts for tag in list(named)[:_MOST_TERMS]}
    topics = [tag for tag, texts in sizes.items() if texts >= _FEWEST_TOPIC_TEXTS][:_MOST_TOPICS]
    concepts = (concept for tag in topics for concept in summarize(store, Selection(tag), 8).concepts)
    return {term for concept in concepts for term in word_terms(concept.concept)}


def retrieve(
    store: Store, question: str, within: Selection, limit: int, *, widen: bool = True
) -> list[Retrieved]:
    asked = _content_terms(question)
    rarity = term_rarities(store, store.stats().posts, asked)
    terms = sorted(rarity, key=lambda term: (-rarity[term], term))[:_MOST_TERMS]
    if not terms:
        return []
    topical = _topic_terms(store, analyze(clean(question)), within) - set(terms) if widen else set()
    hits = store.search(within, max(_CANDIDATES, 3 * limit), any_of=terms)
    if topical:
        hits += store.search(
            within._replace(terms=(terms[0],)), _CANDIDATES // 3, any_of=[*terms, *sorted(topical)]
        )
        hits += store.search(within, _CANDIDATES // 3, any_of=[*terms, *sorted(topical)])
    # A word that no post holds may be a typo, or may be the very thing asked about.
    whole = math.fsum(rarity.get(term, 0.5) for term in asked)

    def relevance(analysis: Analysis) -> float:
        held = set(analysis.terms.split())
        share = math.fsum(rarity[term] for term in terms if term in held) / whole
        return share + (1 - share) * _WEIGHT_OF_TOPIC * min(1.0, len(topical & held) / 3)

    chosen: list[tuple[Post, Analysis]] = []
    for post, analysis in sorted(hits, key=lambda hit: -relevance(hit[1])):
        if len(chosen) < limit and not any(
            is_copy(analysis, other) or is_copy(other, analysis) for _, other in chosen
        ):
            chosen.append((post, analysis))
    return [Retrieved(post, relevance(analysis)) for post, analysis in chosen]
