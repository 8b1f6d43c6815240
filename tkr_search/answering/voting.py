"""Merging the answers that several posts give."""

import math
from collections import defaultdict
from collections.abc import Sequence

from tkr_search.answering.results import Evidence, SourcedAnswer
from tkr_search.evaluation.metrics import normalize
from tkr_search.reader.protocol import Reading

LEAST_SCORE = 0.02
_RELEVANCE_POWER = 3.0
# Posts on one event are no independent witnesses, so each further one counts for less.
_DISCOUNT = 0.5


def support(question: str, reading: Reading, relevance: float) -> float:
    """How far one post's answer can be trusted, from 0 to 1."""
    repeats_question = set(normalize(reading.answer).split()) <= set(normalize(question).split())
    echo = 0.1 if repeats_question and " or " not in question else 1.0
    return echo * reading.answerable * reading.score * relevance**_RELEVANCE_POWER


def vote(answers: Sequence[tuple[str, Evidence]]) -> list[SourcedAnswer]:
    groups = defaultdict(list)
    for answer, evidence in sorted(answers, key=lambda entry: -entry[1].score):
        if answer:
            groups[normalize(answer).replace(" ", "")].append((answer, evidence))
    merged = []
    for group in groups.values():
        posts = [evidence for _, evidence in group]
        doubt = math.prod(1 - post.score * _DISCOUNT**rank for rank, post in enumerate(posts))
        merged.append(SourcedAnswer(group[0][0], round(1 - doubt, 4), posts))
    return sorted(merged, key=lambda answer: -answer.score)
