"""Merging the answers that several posts give."""

import math
from collections.abc import Sequence

from tkr_search.answering.results import Evidence, SourcedAnswer
from tkr_search.evaluation.metrics import normalize
from tkr_search.reader.protocol import Reading

LEAST_SCORE = 0.05
# Posts on one event are no independent witnesses, so each further one counts for less.
_DISCOUNT = 0.75


def support(question: str, reading: Reading, relevance: float) -> float:
    """How far one post's answer can be trusted, from 0 to 1."""
    repeats_question = set(normalize(reading.answer).split()) <= set(normalize(question).split())
    echo = 0.1 if repeats_question and " or " not in question else 1.0
    return echo * reading.score * math.sqrt(reading.answerable) * relevance


def _same_answer(one: str, other: str) -> bool:
    """Equal but for case, articles and spacing, or the end of the other, as "Nenshi" of "Mayor Nenshi"."""
    short, long = sorted((normalize(one).split(), normalize(other).split()), key=len)
    is_ending = 0 < len(short) >= len(long) - 2 and long[-len(short) :] == short
    # "5 dead" and "9 dead" must not merge through "dead".
    return "".join(short) == "".join(long) or (is_ending and not any(map(str.isdigit, "".join(long))))


def vote(answers: Sequence[tuple[str, Evidence]]) -> list[SourcedAnswer]:
    """Each answer joins the first group whose best answer it matches, and is worded as that one."""
    groups: dict[str, list[Evidence]] = {}
    for answer, evidence in sorted(answers, key=lambda entry: -entry[1].score):
        if answer:
            leader = next((each for each in groups if _same_answer(each, answer)), answer)
            groups.setdefault(leader, []).append(evidence)
    merged = []
    for answer, posts in groups.items():
        doubt = math.prod(1 - post.score * _DISCOUNT**rank for rank, post in enumerate(posts))
        merged.append(SourcedAnswer(answer, round(1 - doubt, 4), posts))
    return sorted(merged, key=lambda answer: -answer.score)
