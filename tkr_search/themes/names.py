"""Naming a group of texts by the concepts that most of them hold and few others do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, combinations
from typing import NamedTuple

import numpy
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer

from tkr_search.concepts.sample import Text
from tkr_search.indexing.post import Analysis
from tkr_search.indexing.stores.protocol import merge_spellings
from tkr_search.indexing.text.spellings import concept_key, readable, run_together, words_key
from tkr_search.indexing.text.terms import word_terms

_HANDLE = re.compile(r"@(\w{1,100})")
_MOSTLY = 0.5
_OPENING = 6  # words
_NEARLY_ALL = 0.7  # of the selection's texts
_PARTS = 3
# What a concept needs to be a further part of a name: texts of the group, their share, and agreement.
_FEWEST_TEXTS, _LEAST_SHARE, _LEAST_AGREEMENT = 3, 0.08, 0.08
_HARMLESS_LOSS = 0.01  # of agreement, for a part that says more
_SPELLINGS_CACHED = 50_000


class Name(NamedTuple):
    """A group's name, the columns of its parts in the `Vocabulary`, and its `agreement` with the group."""

    words: str
    columns: list[int]
    agreement: float


def agreement(both: numpy.ndarray, group: int, holders: numpy.ndarray, texts: int) -> numpy.ndarray:
    """Cohen's κ between being in a group and holding a name: 1 if they are the same texts, 0 by chance.

    κ = 2 (both - expected) / (group + holders - 2 expected), where expected = group * holders / texts.
    """
    expected = holders * (group / texts)
    return 2 * (both - expected) / numpy.maximum(group + holders - 2 * expected, 1)


def _addressees(sample: Sequence[Text], contents: Sequence[str]) -> set[str]:
    """The handles that texts mostly speak to, and not of."""
    named, addressed = Counter[str](), Counter[str]()
    for text, content in zip(sample, contents, strict=True):
        handles = {handle.replace("_", "") for handle in _HANDLE.findall(text.wording.lower())}
        rest = run_together(content.lower())
        named.update(handles)
        addressed.update(handle for handle in handles if handle not in rest)
    return {handle for handle, texts in named.items() if addressed[handle] > _MOSTLY * texts}


def _opening(text: Text) -> str:
    return " ".join([word for word in text.wording.lower().split() if word[0] not in "#@"][:_OPENING])


def _one_message_concepts(sample: Sequence[Text]) -> set[str]:
    """The concepts that mostly stand in one message, which was posted again and again with other tags.

    There are none if most texts are of that sort, as in a feed of alerts: the messages are then the themes.
    """
    if len(set(map(_opening, sample))) < _MOSTLY * len(sample):
        return set()
    openings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text in sample:
        for spelling in text.analysis.concepts if (opening := _opening(text)) else ():
            openings[run_together(readable(spelling))][opening] += 1
    return {words for words, own in openings.items() if max(own.values()) > max(1, _MOSTLY * own.total())}


def _keys_within(spelling: str) -> tuple[str, ...]:
    """The keys of a concept and of each run of its words, so that "ferry terminal" holds "ferry"."""
    words = readable(spelling).split()
    runs = (" ".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2))
    return concept_key(spelling), *map(words_key, runs)


class Vocabulary:
    """The concepts that can name a theme of some texts, and which texts hold each.

    They leave out the `untelling` ones, given run together, and words that nearly every text has, such as
    those that selected it.
    """

    def __init__(self, sample: Sequence[Text], contents: Sequence[str]) -> None:
        addressees = _addressees(sample, contents)
        self._keys_held = lru_cache(_SPELLINGS_CACHED)(
            lambda spelling: () if run_together(readable(spelling)) in addressees else _keys_within(spelling)
        )
        self.untelling = addressees | _one_message_concepts(sample)
        analyses = [text.analysis for text in sample]
        terms = Counter(term for each in analyses for term in set(each.terms.split()))
        common = {term for term, texts in terms.items() if texts > _NEARLY_ALL * len(sample)}
        spellings = Counter(spelling for each in analyses for spelling in each.concepts)
        self._concepts = {
            each.key: each.concept
            for each in merge_spellings(spellings.items())
            if each.texts > 1
            and run_together(each.concept) not in self.untelling
            and not common.issuperset(word_terms(each.concept))
        }
        self._keys = list(self._concepts)
        self.held = self.holding(analyses)
        self._holders = self.held.getnnz(axis=0)

    def holding(self, analyses: Iterable[Analysis]) -> csr_matrix:
        """A row for each text and a column for each concept, with 1 where the text holds it."""
        keys = (chain.from_iterable(map(self._keys_held, each.concepts)) for each in analyses)
        columns = self._keys or [""]  # scikit-learn refuses an empty vocabulary
        return CountVectorizer(analyzer=iter, vocabulary=columns, binary=True).transform(keys)

    def agreements(self, group: numpy.ndarray) -> numpy.ndarray:
        """How well each concept alone would name the texts in the mask `group`."""
        return agreement(self.held[group].getnnz(axis=0), group.sum(), self._holders, len(group))

    def name(self, group: numpy.ndarray) -> Name:
        """Names the texts in the mask `group` by up to three concepts, each the best addition to the others.

        The name is empty if no concept sets the texts apart.
        """
        size, own, alone = group.sum(), self.held[group], self.agreements(group)
        is_open = (own.getnnz(axis=0) >= max(_FEWEST_TEXTS, _LEAST_SHARE * size)) & (alone > _LEAST_AGREEMENT)
        is_open[alone.argmax()] = alone.max() > 0
        is_named, best = numpy.zeros(len(group), dtype=bool), 0.0
        parts: dict[int, str] = {}
        while len(parts) < _PARTS and is_open.any():
            both = (group & is_named).sum() + self.held[group & ~is_named].getnnz(axis=0)
            holders = is_named.sum() + self.held[~is_named].getnnz(axis=0)
            scores = numpy.where(is_open, agreement(both, size, holders, len(group)), -1)
            if scores[column := int(scores.argmax())] < best - _HARMLESS_LOSS:
                break
            parts[column], best = self._in_full(column, own), scores[column]
            is_named |= self.held[:, column].getnnz(axis=1) > 0
            said = set(_keys_within(parts[column]))
            for other in numpy.flatnonzero(is_open):
                is_open[other] = said.isdisjoint(_keys_within(self._concepts[self._keys[other]]))
            is_open[column] = False
        return Name(", ".join(parts.values()), list(parts), float(best))

    def _in_full(self, column: int, own: csr_matrix) -> str:
        """The concept, or the longest phrase in which most of a group's texts have it."""
        holders = own[own[:, column].getnnz(axis=1) > 0]
        usual = numpy.flatnonzero(holders.getnnz(axis=0) >= _MOSTLY * holders.shape[0])
        key, phrases = self._keys[column], (self._concepts[self._keys[each]] for each in usual)
        return max([self._concepts[key], *(each for each in phrases if key in _keys_within(each))], key=len)
