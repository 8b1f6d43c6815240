"""From texts to vectors of their meaning, and from vectors to groups."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence

import numpy
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from tkr_search.concepts.sample import Text
from tkr_search.indexing.text.cleanup import without_addressees
from tkr_search.indexing.text.segmentation import segment

Embed = Callable[[Sequence[str]], Sequence[numpy.ndarray]]
_TAG = re.compile(r"[#@](\w{1,100})")
_WORD = re.compile(r"[^\W\d_]{2}")
_COMMON_TAG = 0.2  # as a share of the texts
_DIMENSIONS = 128
_NEIGHBOURS = 15
_ROUNDS = 3


def texts_to_embed(texts: Sequence[Text]) -> list[str]:
    """The texts without their addressees and widely shared tags, and with other tags in words.

    A text is empty if no word is left.
    """
    used = Counter(tag for text in texts for tag in set(_TAG.findall(text.wording.lower())))

    def in_words(tag: re.Match[str]) -> str:
        return "" if used[tag[1].lower()] > _COMMON_TAG * len(texts) else " ".join(segment(tag[1]))

    contents = (_TAG.sub(in_words, without_addressees(text.wording)) for text in texts)
    return [" ".join(content.split()) if _WORD.search(content) else "" for content in contents]


def text_vectors(meanings: Sequence[numpy.ndarray]) -> numpy.ndarray:
    """A unit vector for each text. The mean meaning is taken away, which leaves what sets it apart."""
    stacked = numpy.array(meanings, dtype=numpy.float32)
    with numpy.errstate(invalid="ignore"):  # equal meanings have no variance
        return normalize(PCA(min(_DIMENSIONS, *stacked.shape), random_state=0).fit_transform(stacked))


def nearest_neighbours(vectors: numpy.ndarray) -> csr_matrix:
    """A row for each vector, with equal weights that add up to 1 on itself and those nearest to it."""
    number = min(_NEIGHBOURS, max(3, len(vectors) // 15))
    return kneighbors_graph(vectors, number, include_self=True).astype(numpy.float32) / number


def smoothed(vectors: numpy.ndarray, neighbours: csr_matrix) -> numpy.ndarray:
    """Each vector drawn towards its neighbours, since a short post says little by itself."""
    for _ in range(_ROUNDS):
        vectors = normalize(neighbours @ vectors)
    return vectors


def k_means(
    vectors: numpy.ndarray, number: int, starts: int, weights: numpy.ndarray | None = None
) -> numpy.ndarray:
    """Each vector's group, from 0. Equal vectors can give fewer groups than `number`."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        groups = KMeans(number, n_init=starts, random_state=0).fit_predict(vectors, sample_weight=weights)
    return numpy.unique(groups, return_inverse=True)[1]


def best_groups(vectors: numpy.ndarray, quality: Callable[[numpy.ndarray], float]) -> numpy.ndarray:
    """Each vector's group, from 0, with as many groups as give the vectors the highest mean `quality`.

    Small groups are joined into a tree, nearest first. A branch is one group unless its parts do better.
    `quality` scores a group, which it gets as a mask of the vectors.
    """
    leaves = k_means(vectors, math.isqrt(2 * len(vectors)), 1)
    branches = [leaves == leaf for leaf in range(leaves.max() + 1)]
    if len(branches) == 1:
        return leaves
    cuts = [(each.sum() * quality(each), [each]) for each in branches]
    centres = [vectors[each].mean(axis=0) for each in branches]
    for left, right in linkage(normalize(centres), "average", "sqeuclidean")[:, :2].astype(int):
        branches.append(both := branches[left] | branches[right])
        whole, apart = both.sum() * quality(both), cuts[left][0] + cuts[right][0]
        cuts.append((whole, [both]) if whole > apart else (apart, cuts[left][1] + cuts[right][1]))
    return numpy.argmax(cuts[-1][1], axis=0)
