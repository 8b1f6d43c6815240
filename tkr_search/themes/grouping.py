"""From vectors to groups: each is drawn towards its neighbours, and k-means cuts the result."""

import warnings

import numpy
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import silhouette_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

_NEIGHBOURS = 15
_ROUNDS = 3
_DIMENSIONS = 50
_NUMBERS_TRIED = (2, 3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 24)
_NEARLY_AS_GOOD = 0.95
_TEXTS_JUDGED = 2500


def _smoothed(vectors: numpy.ndarray) -> numpy.ndarray:
    """A short post says little by itself, and its neighbours fill it in."""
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
