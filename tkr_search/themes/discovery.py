"""Finding themes in a sample of a selection's texts, then assigning and counting all its posts."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from tkr_search.concepts.sample import Text, sample_texts
from tkr_search.concepts.timeline import Period, count_over_time, period_holding
from tkr_search.indexing.batches import batched
from tkr_search.indexing.post import Analysis, Post, digest
from tkr_search.indexing.stores.protocol import Interval, Selection, Store
from tkr_search.selection import Described
from tkr_search.themes.clusters import Embed, cluster, text_vectors, texts_to_embed
from tkr_search.themes.descriptions import (
    Tallied,
    distinguishing_concepts,
    theme_names,
    typical_posts,
    untelling_concepts,
)
from tkr_search.themes.results import FEWEST_TEXTS, Theme, Themes

NO_GROUP = -1
_POSTS_AT_ONCE = 5000
SAMPLE = 10_000
_TEXTS_PER_THEME = 3
_log = logging.getLogger("tkr")


class Assigner:
    """Gives each post of a selection one of the groups that were found in a sample.

    The sample's texts keep their groups. For the others, a linear model of search terms, learned on the
    sample, stands in for the far slower embeddings.
    """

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
        """Each post with its analysis and its group. The copies of a text come together."""
        with closing(store.by_text(selection)) as found:
            for batch in batched(found, _POSTS_AT_ONCE):
                unknown = [analysis for _, analysis in batch if analysis.fingerprint not in self._known]
                guesses = self._guessed(unknown) if unknown else iter(())
                for post, analysis in batch:
                    group = self._known.get(analysis.fingerprint)
                    yield post, analysis, next(guesses) if group is None else group


def _tallied(
    assigned: Iterable[tuple[Post, Analysis, int]], interval: Interval, spellings: Collection[str]
) -> dict[int, Tallied]:
    """Counts each group's posts. Only the sample's `spellings` are counted, so memory stays flat."""
    groups: dict[int, Tallied] = defaultdict(Tallied)
    last_text = None
    for post, analysis, number in assigned:
        group = groups[number]
        group.posts += 1
        if post.created_at:
            group.periods[period_holding(post.created_at, interval)] += 1
        if analysis.fingerprint != last_text:
            group.texts, last_text = group.texts + 1, analysis.fingerprint
            group.digest = digest(group.digest, last_text)
            group.spellings.update(each for each in analysis.concepts if each in spellings)
    return groups


def _within_reach(number: int | None, texts: int) -> int | None:
    if number and number > (most := texts // _TEXTS_PER_THEME):
        _log.warning("%d distinct texts make at most %d themes.", texts, most)
        return most
    return number


def find_themes(
    store: Store, selection: Selection, described: Described, embed: Embed, number: int | None, examples: int
) -> Themes:
    timeline, posts = count_over_time(store, selection, None), store.size(selection).posts
    sample = sample_texts(store, selection, SAMPLE)
    contents = texts_to_embed(sample)
    worded = [at for at, content in enumerate(contents) if content]

    def unassigned() -> Iterator[tuple[Post, int | None]]:
        return ((post, None) for post in store.scan(selection))

    result = Themes(
        **vars(described),
        posts=posts,
        texts=len(sample),
        sampled=len(sample),
        unassigned=posts,
        undated=timeline.undated,
        interval=timeline.interval,
        themes=[],
        _assign=unassigned,
    )
    if len(worded) < FEWEST_TEXTS:
        return result
    vectors = text_vectors([sample[at] for at in worded], embed([contents[at] for at in worded]))
    groups = numpy.full(len(sample), NO_GROUP)
    groups[worded] = cluster(vectors, _within_reach(number, len(worded)))
    assigner = Assigner(sample, groups.tolist())
    spellings = {each for text in sample for each in text.analysis.concepts}
    tallies = _tallied(assigner.assigned(store, selection), timeline.interval, spellings)
    order = sorted(tallies.keys() - {NO_GROUP}, key=lambda group: (-tallies[group].posts, group))
    concepts = distinguishing_concepts(
        [tallies[each] for each in order], untelling_concepts(sample, contents)
    )
    numbers, names = {group: place for place, group in enumerate(order, 1)}, theme_names(concepts)

    def theme(group: int, own: Tallied) -> Theme:
        members = [sample[at] for at in numpy.flatnonzero(groups == group)]
        telling = concepts[numbers[group] - 1]
        trend = [Period(*each) for each in sorted(own.periods.items())]
        shown = typical_posts(members, vectors[groups[worded] == group], examples)
        name = names[numbers[group] - 1]
        id = digest(name, own.digest)[:12]
        return Theme(numbers[group], name, own.posts, own.texts, telling, trend, shown, id)

    def assign() -> Iterator[tuple[Post, int | None]]:
        return ((post, numbers.get(group)) for post, _, group in assigner.assigned(store, selection))

    return replace(
        result,
        posts=sum(each.posts for each in tallies.values()),
        texts=sum(each.texts for each in tallies.values()),
        unassigned=tallies[NO_GROUP].posts,
        themes=[theme(group, tallies[group]) for group in order],
        _assign=assign,
    )
