"""Merging the answers that several posts give."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tkr_search.answering.results import Claim, Evidence
from tkr_search.answering.witnesses import Witness
from tkr_search.indexing.text.statements import NEGATIONS, is_figure, plain_words

_ARTICLES = ("a", "an", "the")
_MOST_EXTRA_WORDS = 3
_CHANGING_NAMES = frozenset("or and anti pro ex former vice deputy north south east west new".split())
_BESIDE_ANY_FIGURE = frozenset("at least about around some nearly almost over more than up to people".split())
_CHANGING_FIGURES = NEGATIONS | {"under", "less", "fewer", "below", "or", "before", "after"}
# Posts on one event are no independent witnesses, so each further one counts for less.
_DISCOUNT = 0.75


@dataclass(frozen=True, eq=False)
class Candidate:
    """An answer and the posts that give it, the weightiest first."""

    witnesses: list[Witness]

    @property
    def answer(self) -> str:
        return self.witnesses[0].reading.answer

    @property
    def support(self) -> float:
        """From 0 to 1: one less the product of its witnesses' doubts."""
        return 1 - math.prod(1 - each.weight * _DISCOUNT**rank for rank, each in enumerate(self.witnesses))

    @property
    def times(self) -> list[str]:
        return sorted(filter(None, (each.post.created_at for each in self.witnesses)))

    def evidence(self) -> list[Evidence]:
        return [each.evidence() for each in self.witnesses]

    def claim(self) -> Claim:
        return Claim(
            self.answer, min(self.times, default=None), max(self.times, default=None), self.evidence()
        )


def _same_figure(one: Sequence[str], other: Sequence[str]) -> bool:
    """The same figures, and no words around them that disagree. "3", "at least 3" and "3 people" agree;
    "over 3" and "under 3" do not, nor "3 dead" and "3 hurt"."""
    figures = [[word.removesuffix("th") for word in words if is_figure(word)] for words in (one, other)]
    own, theirs = (
        {word for word in words if not is_figure(word)} - _BESIDE_ANY_FIGURE for words in (one, other)
    )
    return (
        figures[0] == figures[1]
        and (own <= theirs or theirs <= own)
        and _CHANGING_FIGURES.isdisjoint(own ^ theirs)
    )


def same_answer(one: str, other: str) -> bool:
    """The same words and figures however spelled, or the end of the other, as "Nenshi" of "Mayor Nenshi"."""
    spelled = ([word for word in plain_words(each) if word not in _ARTICLES] for each in (one, other))
    short, long = sorted(spelled, key=len)
    if not short or _run_together(short) == _run_together(long):
        return bool(short) or one == other
    if any(map(is_figure, short)):
        return len(long) - len(short) <= _MOST_EXTRA_WORDS and _same_figure(short, long)
    before = long[: -len(short)]
    if long[-len(short) :] != short or len(before) >= _MOST_EXTRA_WORDS:
        return False
    # "5 dead" and "9 dead" must not merge through "dead".
    has_count = any(is_figure(word) and not word.endswith("th") for word in before)
    return not (has_count or is_figure(before[-1]) or before[-1] in _CHANGING_NAMES) and NEGATIONS.isdisjoint(
        before
    )


def _run_together(words: Sequence[str]) -> str:
    return "".join(f"<{word}>" if is_figure(word) else word for word in words)


def vote(witnesses: Iterable[Witness]) -> list[Candidate]:
    """Groups the witnesses that agree, the best supported answer first.

    An answer must agree with all of a group, so that "Clinton" does not join "Bill" and "Hillary Clinton".
    """
    groups: list[list[Witness]] = []
    for witness in sorted(witnesses, key=lambda each: -each.weight):
        answer = witness.reading.answer
        agreeing = (
            group for group in groups if all(same_answer(answer, each.reading.answer) for each in group)
        )
        if group := next(agreeing, None):
            group.append(witness)
        elif answer:
            groups.append([witness])
    return sorted(map(Candidate, groups), key=lambda candidate: -candidate.support)
