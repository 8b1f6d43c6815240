"""From texts to vectors of their meaning and concepts, and from vectors to groups."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence

import numpy
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import silhouette_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from tkr_search.concepts.sample import Text
from tkr_search.indexing.text.segmentation import segment
from tkr_search.indexing.text.spellings import concept_key, readable, run_together

Embed = Callable[[Sequence[str]], Sequence[numpy.ndarray]]
_TAG = re.compile(r"[#@](\w{1,100})")
_HANDLE = re.compile(r"@(\w{1,100})")
_ADDRESSEES = re.compile(r"^(?:[.“\"]?@\w+\W*?\s*)+")
_WORD = re.compile(r"[^\W\d_]{2}")
_COMMON_TAG, _COMMON_WORD = 0.2, 0.3  # as shares of the texts
_CONCEPT_DIMENSIONS = 60
_WEIGHT_OF_CONCEPTS = 0.5
_NEIGHBOURS = 15
_ROUNDS = 3
_DIMENSIONS = 50
_NUMBERS_TRIED = (2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 24)
_NEARLY_AS_GOOD = 0.95
_TEXTS_JUDGED = 2500


def texts_to_embed(texts: Sequence[Text]) -> list[str]:
    """The texts without their addressees and widely shared tags, and with other tags in words.

    A text is empty if no word is left.
    """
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
    """Vectors by latent semantic analysis of the concepts; empty if the texts share too few."""
    words = [set(_concept_words(text)) for text in texts]
    used = Counter(word for own in words for word in own)
    vocabulary = sorted(word for word, count in used.items() if 3 <= count <= _COMMON_WORD * len(texts))
    if len(vocabulary) < 3:
        return numpy.zeros((len(texts), 0), dtype=numpy.float32)
    weights = TfidfVectorizer(analyzer=list, vocabulary=vocabulary, dtype=numpy.float32).fit_transform(words)
    dimensions = min(_CONCEPT_DIMENSIONS, min(weights.shape) - 1)
    return normalize(TruncatedSVD(dimensions, random_state=0).fit_transform(weights))


def text_vectors(texts: Sequence[Text], meanings: Sequence[numpy.ndarray]) -> numpy.ndarray:
    """A unit vector for each text. The mean meaning is taken away, which leaves what sets it apart."""
    stacked = numpy.array(meanings, dtype=numpy.float32)
    centred = normalize(stacked - stacked.mean(axis=0))
    return normalize(numpy.hstack([centred, _WEIGHT_OF_CONCEPTS * _by_concepts(texts)]))


def _smoothed(vectors: numpy.ndarray) -> numpy.ndarray:
    """Each vector drawn towards its neighbours, since a short post says little by itself."""
    neighbours = kneighbors_graph(vectors, min(_NEIGHBOURS, max(2, len(vectors) // 15)), include_self=True)
    for _ in range(_ROUNDS):
        vectors = normalize(neighbours @ vectors)
    return PCA(min(_DIMENSIONS, *vectors.shape), random_state=0).fit_transform(vectors.astype(numpy.float32))


def _k_means(vectors: numpy.ndarray, number: int, starts: int) -> numpy.ndarray:
    # Threads would add in another order each time. Equal vectors give fewer groups, which is no fault.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return KMeans(number, n_init=starts, random_state=0).fit_predict(vectors)


def _sensible_number(vectors: numpy.ndarray) -> int:
    """The most groups that stand nearly as well apart as any number does, by their silhouette."""
    scores = {2: 0.0}
    for number in (each for each in _NUMBERS_TRIED if each**2 <= len(vectors)):
        if len(set(groups := _k_means(vectors, number, 2))) == number:
            scores[number] = silhouette_score(vectors, groups)
    return max(number for number, score in scores.items() if score >= _NEARLY_AS_GOOD * max(scores.values()))


def cluster(vectors: numpy.ndarray, number: int | None) -> numpy.ndarray:
    """Each vector's group, from 0."""
    smoothed = _smoothed(vectors)
    groups = _k_means(smoothed, number or _sensible_number(smoothed[:_TEXTS_JUDGED]), 10)
    return numpy.unique(groups, return_inverse=True)[1]
