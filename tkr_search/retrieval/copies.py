"""Which posts merely repeat another. The store knows exact copies; these are near ones."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import regex

from tkr_search.indexing.post import Analysis, Post
from tkr_search.indexing.stores.protocol import Hit
from tkr_search.indexing.text.analysis import analyze_post
from tkr_search.indexing.text.cleanup import clean, without_retweet_comment
from tkr_search.indexing.text.signature import without_signature
from tkr_search.indexing.text.spellings import concept_key
from tkr_search.indexing.text.statements import NEGATIONS, is_figure, plain_words
from tkr_search.retrieval.protocol import Ranking, Retriever, Search

_TAG = regex.compile(r"[@#]\w*\p{L}\w*")
_CUT_END = regex.compile(r"(?:…|\.\.\.)\s*(?:https?://\S*)?\s*$")
_LONGEST_CUT_END = 200
_FETCHED_PER_KEPT = 2


def as_hit(text: str) -> Hit:
    """Analyses a text that need not be in the store, so that it can be compared with posts."""
    post = Post("", text)
    return Hit(post, analyze_post(post), 0.0)


@lru_cache(maxsize=1024)  # each hit is compared with many others
def concept_keys(analysis: Analysis) -> frozenset[str]:
    return frozenset(map(concept_key, analysis.concepts))


def _shares_most_concepts(post: Analysis, other: Analysis) -> bool:
    own, theirs = concept_keys(post), concept_keys(other)
    if own == theirs:  # a few concepts can be the same by chance
        return len(own) >= 3 or post.terms.startswith(other.terms) or other.terms.startswith(post.terms)
    shared = len(own & theirs)
    return shared >= 5 and shared >= 0.9 * min(len(own), len(theirs)) and shared >= 0.7 * len(own)


def _words(text: str) -> list[str]:
    return plain_words(_TAG.sub(" ", without_signature(clean(text))))


def _claims(words: list[str]) -> list[str]:
    """The figures, and the negations with the word after each, in order."""
    return [
        word if is_figure(word) else f"not {following}"
        for word, following in pairwise([*words, ""])
        if is_figure(word) or word in NEGATIONS
    ]


def _makes_the_same_claims(text: str, original: str) -> bool:
    """Whether both have the same figures and negations. If `text` is cut off, it is held to as much of
    the original as it reaches."""
    cut = _CUT_END.search(text, max(0, len(text) - _LONGEST_CUT_END))
    own, theirs = _words(text[: cut.start()] if cut else text), _words(original)
    if cut and len(own) > 1:
        for at, (word, following) in enumerate(pairwise(theirs), start=1):
            if (
                word == own[-2]
                and following.startswith(own[-1])
                and _claims(own[:-1]) == _claims(theirs[:at])
            ):
                return True
    return _claims(own) == _claims(theirs)


def is_near_copy(hit: Hit, original: Hit) -> bool:
    """Whether a hit has the original's text, but for an author line, a cut-off end or a short comment.

    A post with another figure or a negation is no copy: "9 dead" corrects "5 dead".
    """
    one, other = hit.analysis, original.analysis
    return one.fingerprint == other.fingerprint or (
        (_shares_most_concepts(one, other) or _shares_most_concepts(other, one))
        and _makes_the_same_claims(hit.post.text, original.post.text)
    )


def is_same_post(post: Hit, other: Hit) -> bool:
    """Whether either is a near copy of the other, or retweets it with any comment."""
    if post.analysis.fingerprint == other.analysis.fingerprint:
        return True
    if not _shares_most_concepts(post.analysis, other.analysis):
        return False
    own, theirs = (without_retweet_comment(each.post.text) for each in (post, other))
    return _makes_the_same_claims(own, theirs) or _makes_the_same_claims(theirs, own)


@dataclass(frozen=True)
class WithoutCopies:
    """Drops each hit that is a near copy of a better one, and those that are the post `but_for`."""

    inner: Retriever
    but_for: Hit | None = None

    def retrieve(self, search: Search, limit: int) -> Ranking:
        ranking = self.inner.retrieve(search, _FETCHED_PER_KEPT * limit)
        kept: list[Hit] = []
        for hit in ranking.hits:
            if len(kept) == limit:
                break
            is_own = self.but_for and is_same_post(self.but_for, hit)
            if not (is_own or any(is_near_copy(hit, other) for other in kept)):
                kept.append(hit)
        return ranking._replace(hits=kept)
