"""Widening a question by words of like meaning, since posts seldom use the asker's own.

`python -m scripts.build_related_words` makes the table, from an embedder's vectors of ordinary words.
"""

import gzip
import re
from functools import cache
from statistics import median

import orjson

from tkr_search.indexing.stores.protocol import EITHER, Store
from tkr_search.indexing.text.terms import word_terms
from tkr_search.models.saved import SHIPPED
from tkr_search.retrieval.protocol import Search
from tkr_search.retrieval.words import term_rarities

FILE = SHIPPED / "related_words.json.gz"
_SHARE_OF_RELATED = 0.6


@cache
def _table() -> dict[str, str]:
    return orjson.loads(gzip.decompress(FILE.read_bytes()))


def related_terms(text: str) -> dict[str, list[str]]:
    """For the term of each ordinary word in the text, those of its related words. Names get none."""
    words = re.findall(r"\w+", text[:1].lower() + text[1:])
    return {word_terms(word)[0]: _table()[word].split() for word in words if word in _table()}


def with_related_words(store: Store, search: Search) -> Search:
    """The search, in which a post gets part of a word's weight for holding any word related to it."""
    weights = dict(search.weights)
    for term, others in related_terms(search.text).items():
        if term in weights and (rarities := term_rarities(store, [term, *others])):
            shared = _SHARE_OF_RELATED * min(weights[term], median(rarities.values()))
            weights[EITHER.join([term, *others])] = shared
            weights[term] -= shared
    return search._replace(weights={term: weight for term, weight in weights.items() if weight})
