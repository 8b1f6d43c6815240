"""Giving every post of a selection one of the groups that were found in a sample."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import Any

import numpy
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from tkr_search.concepts.texts import Text
from tkr_search.indexing.batches import batched
from tkr_search.indexing.post import Analysis, Post
from tkr_search.indexing.stores.protocol import Selection, Store

NO_GROUP = -1
_POSTS_AT_ONCE = 5000


class Assigner:
    """The sample's texts keep their groups. For the others, a linear model of search terms, learned on the
    sample, stands in for the far slower embeddings."""

    def __init__(self, sample: Sequence[Text], groups: Sequence[int]) -> None:
        self._terms = [text.analysis.terms for text in sample]
        self._groups = numpy.array(groups)
        self._known = {text.analysis.fingerprint: group for text, group in zip(sample, groups, strict=True)}

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        vectorizer = TfidfVectorizer(analyzer=str.split, binary=True)
        classes = self._groups[:, None] == numpy.arange(NO_GROUP, self._groups.max() + 1)
        return vectorizer, Ridge(solver="lsqr").fit(vectorizer.fit_transform(self._terms), classes * 1.0)

    def _guessed(self, analyses: Sequence[Analysis]) -> Iterator[int]:
        vectorizer, ridge = self._model
        weights = vectorizer.transform(each.terms for each in analyses)
        groups = ridge.predict(weights).argmax(axis=1) + NO_GROUP
        return iter(numpy.where(weights.getnnz(axis=1), groups, NO_GROUP).tolist())

    def assigned(self, store: Store, selection: Selection) -> Iterator[tuple[Post, Analysis, int]]:
        """The copies of a text come together."""
        with closing(store.by_text(selection)) as found:
            for batch in batched(found, _POSTS_AT_ONCE):
                unknown = [analysis for _, analysis in batch if analysis.fingerprint not in self._known]
                guesses = self._guessed(unknown) if unknown else iter(())
                for post, analysis in batch:
                    group = self._known.get(analysis.fingerprint)
                    yield post, analysis, next(guesses) if group is None else group
