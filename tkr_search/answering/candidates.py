"""Merging the proposals that give the same answer."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import median_low

import regex

from tkr_search.answering.dates import with_calendar_date
from tkr_search.answering.gather import Gathered, Source
from tkr_search.answering.read import Proposal, Way
from tkr_search.indexing.text.statements import NEGATIONS, is_figure, plain_words
from tkr_search.indexing.text.terms import word_terms
from tkr_search.reader.passage import make_passage
from tkr_search.reader.wording import say
from tkr_search.retrieval.related_words import related_terms

_MOST_EXTRA_WORDS = 3
_MAY_SAY = 0.3
_BETWEEN_ITEMS = regex.compile(
    r",? (?:and|or|&amp;|&|\+) |[,;] |(?<=\w),(?=[@#\p{L}])| (?=[@#])|\n| ?https?://\S+"
)


@dataclass(frozen=True, eq=False)
class Candidate:
    """An answer and the proposals that give it, the weightiest first."""

    proposals: Sequence[Proposal]

    @cached_property
    def sources(self) -> dict[Source, float]:
        """Its sources, each with the sum of its proposals' weights, the weightiest first."""
        weights: dict[Source, float] = {}
        for each in self.proposals:
            if each.source:
                weights[each.source] = weights.get(each.source, 0.0) + each.weight
        return dict(sorted(weights.items(), key=lambda entry: -entry[1]))

    @property
    def weight(self) -> float:
        return next(iter(self.sources.values()))

    @property
    def answer(self) -> str:
        return self.proposals[0].reading.answer

    def cited(self, checks: Mapping[Source, float] | None) -> list[Source]:
        """The sources that bear it out, the best first. One that merely holds its words is left out."""
        checks = checks or {}
        readings = self.by("first", "alone", "chat")
        read = {each.source for each in readings if each.reading.answerable >= _MAY_SAY}
        best, *others = sorted(
            self.sources, key=lambda each: -self.sources[each] * checks.get(each, _MAY_SAY)
        )
        return [best, *(each for each in others if checks.get(each, each in read) >= _MAY_SAY)]

    def time(self, checks: Mapping[Source, float] | None) -> str | None:
        """When it was current: the time of its middle post."""
        times = [each.post.created_at for each in self.cited(checks) if each.post.created_at]
        return median_low(times) if times else None

    def by(self, *ways: Way) -> list[Proposal]:
        return [each for each in self.proposals if each.way in ways]


@lru_cache(maxsize=4096)
def _words(answer: str) -> tuple[str, ...]:
    return tuple(word for word in plain_words(answer) if word not in ("a", "an", "the"))


def _same_figure(one: Sequence[str], other: Sequence[str], asked: frozenset[str]) -> bool:
    """The same figures, and no words before or after them that disagree. "3", "at least 3" and "3 people"
    agree; "over 3" and "under 3" do not, nor "3 May" and "3 June". The question's own words add nothing."""

    def parts(words: Sequence[str]) -> tuple[list[str], set[str], set[str]]:
        at = next((at for at, word in enumerate(words) if is_figure(word)), 0)
        before, after = (
            set(word_terms(" ".join(word for word in some if not is_figure(word)))) - asked
            for some in (words[:at], words[at:])
        )
        return [word.removesuffix("th") for word in words if is_figure(word)], before, after

    (figures, *own), (their_figures, *theirs) = parts(one), parts(other)
    return figures == their_figures and all(a <= b or b <= a for a, b in zip(own, theirs, strict=True))


def same_answer(one: str, other: str, asked: frozenset[str] = frozenset()) -> bool:
    """The same words and figures however spelled, or one within the other, as "Nenshi" in "Mayor Nenshi".

    `asked` has the terms of the question.
    """
    short, long = sorted(map(_words, (one, other)), key=len)
    figures = [list(filter(is_figure, each)) for each in (short, long)]
    if not short or ("".join(short) == "".join(long) and figures[0] == figures[1]):
        return bool(short) or one == other
    if len(long) - len(short) > _MOST_EXTRA_WORDS or NEGATIONS.intersection(short) != NEGATIONS.intersection(
        long
    ):
        return False
    if figures[0] or not all(
        each.endswith("th") for each in figures[1]
    ):  # "5 dead" and "9 dead" must not merge through "dead"
        return _same_figure(short, long, asked)
    return f" {' '.join(short)} " in f" {' '.join(long)} "


def split_list(answer: str) -> list[str]:
    return [item for item in _BETWEEN_ITEMS.split(answer) if item.strip()]


def _items(proposal: Proposal) -> Iterator[Proposal]:
    """A proposal for each thing in an answer that lists several."""
    reading = proposal.reading
    if not proposal.source or reading.start is None or reading.end is None:
        yield proposal
        return
    text = proposal.source.post.text
    cuts = [at for found in _BETWEEN_ITEMS.finditer(text, reading.start, reading.end) for at in found.span()]
    bounds = [reading.start, *cuts, reading.end]
    for first, last in zip(bounds[::2], bounds[1::2], strict=True):
        if any(map(str.isalnum, text[first:last])):
            answer, start, end = say(text, make_passage(text, True).tags, first, last)
            yield replace(proposal, reading=reading._replace(answer=answer, start=start, end=end))


def _dated(proposal: Proposal, times: Sequence[str]) -> Proposal:
    if not (posted := proposal.source and proposal.source.post.created_at):
        return proposal
    answer = with_calendar_date(proposal.reading.answer, posted, times)
    return replace(proposal, reading=proposal.reading._replace(answer=answer))


def merged(proposals: Iterable[Proposal], asked: Gathered, is_list: bool) -> list[Candidate]:
    """Groups the proposals that agree, the weightiest group first. For a list, each thing is a candidate.

    An answer must agree with all of a group, so that "Clinton" does not join "Bill" and "Hillary Clinton".
    """
    related = related_terms(asked.question)
    terms = frozenset(word_terms(asked.question)).union(*related.values())
    answers = [each for each in proposals if each.source and each.reading.answer]
    if is_list:
        answers = [item for each in answers for item in _items(each)]
    if asked.route.asks_time:
        times = [each.post.created_at for each in asked.sources if each.post.created_at]
        answers = [_dated(each, times) for each in answers]
    groups: list[list[Proposal]] = []
    for proposal in sorted(answers, key=lambda each: -each.weight):
        answer = proposal.reading.answer
        agreeing = (
            group
            for group in groups
            if all(same_answer(answer, each.reading.answer, terms) for each in group)
        )
        if group := next(agreeing, None):
            group.append(proposal)
        else:
            groups.append([proposal])
    return sorted(map(Candidate, groups), key=lambda each: -math.fsum(list(each.sources.values())[:3]))
