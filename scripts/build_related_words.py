"""Builds weights/related_words.json.gz: for each ordinary word, the terms of those nearest in meaning.

python -m scripts.build_related_words
"""

import gzip
from collections.abc import Sequence

import numpy
import orjson

from tkr_search.indexing.text.lexicon import shipped_lexicon
from tkr_search.indexing.text.spacy_rules import spacy_stop_words
from tkr_search.indexing.text.terms import word_terms
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import Embedder, SearchModels
from tkr_search.retrieval.related_words import FILE

_LEAST_COSINE = 0.55
_NEAREST_WORDS, _MOST_TERMS = 30, 6


def related_words(words: Sequence[str], embedder: Embedder) -> dict[str, str]:
    vectors, terms = numpy.stack(embedder.embed(words)), [word_terms(word)[0] for word in words]
    table = {}
    for word, term, vector in zip(words, terms, vectors, strict=True):
        cosines = vectors @ vector
        near = numpy.flatnonzero(cosines > _LEAST_COSINE)
        nearest = near[numpy.argsort(-cosines[near])][:_NEAREST_WORDS]
        if others := list(dict.fromkeys(terms[at] for at in nearest if terms[at] != term)):
            table[word] = " ".join(others[:_MOST_TERMS])
    return table


def main() -> None:
    words = sorted(filter(str.isalpha, shipped_lexicon().ordinary_words - spacy_stop_words("en")))
    table = related_words(words, SearchModels(Runtime(int8=True)).embedder)
    FILE.write_bytes(gzip.compress(orjson.dumps(table), mtime=0))


if __name__ == "__main__":
    main()
