"""Which theme each text belongs to, if any: it must be near the theme and bear out its name."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import Any

import numpy
from scipy.sparse import csr_matrix, hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from tkr_search.concepts.sample import Text
from tkr_search.indexing.batches import batched
from tkr_search.indexing.post import Analysis, Post
from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.themes.clusters import best_groups, k_means, nearest_neighbours, smoothed
from tkr_search.themes.names import Name, Vocabulary

NO_GROUP = -1
TEXTS_PER_THEME = 3
_LEAST_SHARE = 0.001  # of the texts, for a theme
_LEAST_AGREEMENT = 0.1
_NAMED_NEIGHBOURS = 0.19  # as a share of a text's neighbours: 3 of 15
_NEAR = 0.1  # a cosine
_LEARNED = 0.85  # as a share of the sample
_FOR_THE_NAME, _SURE = 0.2, 0.5  # scores
_POSTS_AT_ONCE = 5000


def _holds_name(held: csr_matrix, names: Sequence[Name]) -> numpy.ndarray:
    """A row for each text and a column for each name: whether the text holds a part of it."""
    by_concept = held.tocsc()
    return numpy.array([by_concept[:, name.columns].getnnz(axis=1) > 0 for name in names]).T


def _candidates(vectors: numpy.ndarray, vocabulary: Vocabulary, number: int | None) -> list[numpy.ndarray]:
    """Masks of as many groups as single concepts name best, or else of `number` groups."""

    def quality(group: numpy.ndarray) -> float:
        # Without its coherence, a word such as "flight" would make one theme of many subjects.
        coherence = numpy.linalg.norm(vectors[group].mean(axis=0))
        return vocabulary.agreements(group).max() * coherence

    groups = best_groups(vectors, quality)
    leads = [vocabulary.agreements(groups == each).argmax() for each in range(groups.max() + 1)]
    # Groups that one concept names are one theme.
    _, groups, sizes = numpy.unique(numpy.array(leads)[groups], return_inverse=True, return_counts=True)
    if number and number < len(sizes):
        centres = normalize([vectors[groups == each].mean(axis=0) for each in range(len(sizes))])
        groups = k_means(centres, number, 10, numpy.sqrt(sizes))[groups]
    elif number and number > len(sizes):
        groups = k_means(vectors, number, 3)
    return [groups == each for each in range(groups.max() + 1)]


def named_groups(
    vectors: numpy.ndarray, vocabulary: Vocabulary, number: int | None
) -> tuple[numpy.ndarray, list[Name]]:
    """Each text's group or `NO_GROUP`, and the groups' names.

    A text stays in its group if it holds a part of the name, or is near those that do and has them as
    neighbours. Otherwise it goes to the nearest group whose name it holds, if that is near.
    """
    neighbours = nearest_neighbours(vectors)
    least = 0 if number else _LEAST_AGREEMENT
    found = _candidates(smoothed(vectors, neighbours), vocabulary, number)
    named = [(group, name) for group in found if (name := vocabulary.name(group)).agreement > least]
    if not named:
        return numpy.full(len(vectors), NO_GROUP), []
    is_own, names = numpy.array([group for group, _ in named]).T, [name for _, name in named]
    holds = _holds_name(vocabulary.held, names)
    core = (is_own & holds).astype(numpy.float32)
    nearness = vectors @ normalize(core.T @ vectors).T
    is_implied = is_own & (neighbours @ core >= _NAMED_NEIGHBOURS)
    fits = (is_own & holds) | ((holds | is_implied) & (nearness >= _NEAR))
    if not number:
        fits &= core.sum(axis=0) >= max(TEXTS_PER_THEME, _LEAST_SHARE * len(vectors))
    best = numpy.where(fits, nearness + 2 * is_own, -numpy.inf).argmax(axis=1)
    return numpy.where(fits.any(axis=1), best, NO_GROUP), names


class Assigner:
    """Gives each post of a selection one of the groups that were found in a sample, or `NO_GROUP`.

    The sample's texts keep their groups. For the others, a linear model of search terms, learned on the
    sample, stands in for the far slower embeddings.
    """

    def __init__(
        self, sample: Sequence[Text], groups: numpy.ndarray, names: Sequence[Name], vocabulary: Vocabulary
    ) -> None:
        self._analyses = [text.analysis for text in sample]
        self._learned = int(_LEARNED * len(sample))
        self._groups, self._names, self._vocabulary = groups, names, vocabulary
        self._known = dict(zip((each.fingerprint for each in self._analyses), groups.tolist(), strict=True))

    def _holds(self, analyses: Sequence[Analysis]) -> csr_matrix:
        return csr_matrix(_holds_name(self._vocabulary.holding(analyses), self._names))

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        learned = self._analyses[: self._learned]
        vectorizer = TfidfVectorizer(analyzer=str.split, binary=True)
        features = hstack([vectorizer.fit_transform(each.terms for each in learned), self._holds(learned)])
        classes = self._groups[: self._learned, None] == numpy.arange(len(self._names))
        return vectorizer, Ridge(solver="lsqr", tol=1e-3).fit(features.tocsr(), classes * 1.0)

    def _scores(self, analyses: Sequence[Analysis]) -> numpy.ndarray:
        """A row for each text, with about 1 for its group and 0 for the others."""
        (vectorizer, ridge), holds = self._model, self._holds(analyses)
        weights = vectorizer.transform(each.terms for each in analyses)
        scores = (
            ridge.predict(hstack([weights, holds])).reshape(holds.shape) + _FOR_THE_NAME * holds.toarray()
        )
        return scores * (weights.getnnz(axis=1) > 0)[:, None]

    @cached_property
    def _bar(self) -> float:
        """The score that leaves out as many texts as in the sample, found on those not learned from."""
        best = self._scores(self._analyses[self._learned :]).max(axis=1)
        return float(numpy.quantile(best, (self._groups == NO_GROUP).mean()).clip(0, _SURE))

    def _guessed(self, analyses: Sequence[Analysis]) -> Iterator[int]:
        scores = self._scores(analyses)
        return iter(numpy.where(scores.max(axis=1) > self._bar, scores.argmax(axis=1), NO_GROUP).tolist())

    def assigned(self, store: Store, selection: Selection) -> Iterator[tuple[Post, Analysis, int]]:
        """Each post with its analysis and its group. The copies of a text come together."""
        with closing(store.by_text(selection)) as found:
            for batch in batched(found, _POSTS_AT_ONCE):
                unknown = [analysis for _, analysis in batch if analysis.fingerprint not in self._known]
                guesses = self._guessed(unknown) if unknown else iter(())
                for post, analysis in batch:
                    group = self._known.get(analysis.fingerprint)
                    yield post, analysis, next(guesses) if group is None else group
