"""Answers that are several things."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from tkr_search.answering.voting import Candidate, vote
from tkr_search.answering.weighing import weighed
from tkr_search.answering.witnesses import Witness
from tkr_search.reader.passage import make_passage
from tkr_search.reader.wording import say

_SEPARATOR = r"(?:,? (?:and|&amp;|&|\+) |, |; |(?<=\w),(?=[@#\p{L}])| (?=[@#]))"
_NAME = r"(?:[@#]\w+|\p{Lu}[\w'’-]*(?: (?:(?:de|van|of) )?\p{Lu}[\w'’-]*){0,3})"
_NAMES_BEFORE = regex.compile(rf"(?r)(?:(?<!\w){_NAME}(?:,? (?:and|&amp;|&) |, ?)[@#]?)*")
_NAMES_AFTER = regex.compile(rf"(?:(?:,? (?:and|&amp;|&) |, ?){_NAME})*")
_LEAST_SHARE_OF_BEST, _MOST_ITEMS = 0.3, 10


def _items_of(witness: Witness) -> Iterator[Witness]:
    """A witness for each thing in the run of names that its answer is a part of."""
    text, reading = witness.post.text, witness.reading
    if reading.start is None or reading.end is None:
        yield weighed(witness)
        return
    start, end = (
        _NAMES_BEFORE.match(text, 0, reading.start).start(),
        _NAMES_AFTER.match(text, reading.end).end(),
    )
    cuts = [at for found in regex.finditer(_SEPARATOR, text, pos=start, endpos=end) for at in found.span()]
    bounds = [start, *cuts, end]
    for first, last in zip(bounds[::2], bounds[1::2], strict=True):
        if re.search(r"\w", text[first:last]):
            answer, first, last = say(text, make_passage(text, True).tags, first, last)
            yield weighed(replace(witness, reading=reading._replace(answer=answer, start=first, end=last)))


def listed(witnesses: Sequence[Witness]) -> list[Candidate]:
    """The items that the posts name, the best supported first."""
    items = vote(item for witness in witnesses if witness.reading.answer for item in _items_of(witness))
    return [each for each in items[:_MOST_ITEMS] if each.support >= _LEAST_SHARE_OF_BEST * items[0].support]


def names_several(candidate: Candidate) -> bool:
    """Whether the reader answered a "who" with a run of names, though nothing in the question said so."""
    best = candidate.witnesses[0]
    is_run = re.search(r" (?:and|&) |,.*,", candidate.answer)
    return bool(is_run) and best.intent.answer_type == "name" and "who" in best.question.lower()
