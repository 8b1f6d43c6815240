"""Texts as vectors of their meaning and their concepts, without what most of them share."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from tkr_search.concepts.texts import Text
from tkr_search.indexing.text.segmentation import segment
from tkr_search.indexing.text.spelling import concept_key, readable, run_together

Embed = Callable[[Sequence[str]], Sequence[numpy.ndarray]]
_TAG = re.compile(r"[#@](\w{1,100})")
_HANDLE = re.compile(r"@(\w{1,100})")
_ADDRESSEES = re.compile(r"^(?:[.“\"]?@\w+\W*?\s*)+")
_WORD = re.compile(r"[^\W\d_]{2}")
_COMMON_TAG, _COMMON_WORD = 0.2, 0.3  # as shares of the texts
_CONCEPT_DIMENSIONS = 60
_WEIGHT_OF_CONCEPTS = 0.5


def texts_to_embed(texts: Sequence[Text]) -> list[str]:
    """Each without its addressees and the tags that many share, and with its other tags in words. It is empty
    if no word is left."""
    used = Counter(tag for text in texts for tag in set(_TAG.findall(text.wording.lower())))

    def in_words(tag: re.Match[str]) -> str:
        return "" if used[tag[1].lower()] > _COMMON_TAG * len(texts) else " ".join(segment(tag[1]))

    contents = (_TAG.sub(in_words, _ADDRESSEES.sub("", text.wording)) for text in texts)
    return [" ".join(content.split()) if _WORD.search(content) else "" for content in contents]


def handles_in(text: str) -> set[str]:
    return {handle.replace("_", "") for handle in _HANDLE.findall(text.lower())}


def _concept_words(text: Text) -> list[str]:
    handles = handles_in(text.wording)
    own = [each for each in text.analysis.concepts if run_together(readable(each)) not in handles]
    return [*map(concept_key, own), *(word for each in own if " " in each for word in readable(each).split())]


def _by_concepts(texts: Sequence[Text]) -> numpy.ndarray:
    """Latent semantic analysis; without columns if the texts share too few concepts."""
    words = [set(_concept_words(text)) for text in texts]
    used = Counter(word for own in words for word in own)
    vocabulary = sorted(word for word, count in used.items() if 3 <= count <= _COMMON_WORD * len(texts))
    if len(vocabulary) < 3:
        return numpy.zeros((len(texts), 0), dtype=numpy.float32)
    weights = TfidfVectorizer(analyzer=list, vocabulary=vocabulary, dtype=numpy.float32).fit_transform(words)
    dimensions = min(_CONCEPT_DIMENSIONS, min(weights.shape) - 1)
    return normalize(TruncatedSVD(dimensions, random_state=0).fit_transform(weights))


def text_vectors(texts: Sequence[Text], meanings: Sequence[numpy.ndarray]) -> numpy.ndarray:
    """Unit rows. Taking the mean meaning away leaves what tells one text from another."""
    stacked = numpy.array(meanings, dtype=numpy.float32)
    centred = normalize(stacked - stacked.mean(axis=0))
    return normalize(numpy.hstack([centred, _WEIGHT_OF_CONCEPTS * _by_concepts(texts)]))
