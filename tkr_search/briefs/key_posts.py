"""The few posts that tell an event from its start to its end.

A word or pair of words weighs by the authors who use it in reports; the more so if it is a name, or comes in
a burst as the words of a turning point do. Posts are then taken one by one, each for the weight per word that
it adds to those before it, and for the reports of its own time that it is the first to stand for.
"""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

import numpy
from scipy import sparse

from tkr_search.briefs.reports import Reports, Wording, membership
from tkr_search.concepts.sample import Text

_GLUE = frozenset("the a an of in is are has have was were and at to from by on as with".split())
_SHORTEST = 11  # words
_PHASES = 12
_RELATED = 0.12  # a cosine
_REACH = 0.2  # the share of all reports over which likeness fades with time
_OF_A_PAIR, _OF_A_NAME, _OF_A_NUMBER, _ONCE_TOLD = 0.57, 1.38, 0.56, 0.22
# Exponents.
_USE, _BURST, _QUIET, _COPIES, _CROWDING = 0.87, 0.91, 0.4, 0.2, 0.45
_REPORT, _SENTENCE, _LENGTH, _BORNE_OUT, _UNLIKE, _STANDS_FOR = 0.18, 0.44, 0.81, 0.07, 0.6, 0.44


def _quietness(texts: Sequence[Text]) -> numpy.ndarray:
    """How long the texts around each one took to come, against the median. Late news has few posts."""
    quietness = numpy.ones(len(texts))
    times = numpy.array(
        [datetime.fromisoformat(time).timestamp() for text in texts if (time := text.post.created_at)]
    )
    if len(times):
        places, reach = numpy.arange(len(times)), max(3, len(times) // 20)
        spans = times.take(places + reach, mode="clip") - times.take(places - reach, mode="clip") + 60
        quietness[: len(times)] = numpy.clip(spans / numpy.median(spans), 0.1, 10)
    return quietness


def _bursts(uses: sparse.csr_array, dated: int) -> numpy.ndarray:
    """For each unit, the share of its use that lies above an even spread over the event's phases."""
    if not dated:
        return numpy.zeros(uses.shape[1])
    by_phase = uses[:dated].T @ numpy.eye(_PHASES)[numpy.arange(dated) * _PHASES // dated]
    totals = by_phase.sum(axis=1, keepdims=True)
    even = totals * by_phase.sum(axis=0) / by_phase.sum()
    return numpy.maximum(by_phase - even, 0).sum(axis=1) / numpy.maximum(totals[:, 0], 1e-9)


def _kinds(wordings: Sequence[Wording], units: Sequence[str]) -> numpy.ndarray:
    """What each unit is worth as a pair, a name or a number. A name has its capital within sentences."""
    within = [
        (stem, word.istitle())
        for each in wordings
        if sum(word[0].isupper() for word in each.written) < 0.6 * len(each.written)
        for word, stem in zip(each.written[1:], each.stems[1:], strict=True)
        if word[0] != "#"
    ]
    uses, capitals = Counter(stem for stem, _ in within), Counter(stem for stem, is_so in within if is_so)
    kinds = [
        _OF_A_PAIR if " " in unit else 1 + _OF_A_NAME * capitals[unit] / (uses[unit] + 1) for unit in units
    ]
    return numpy.array(kinds) * [_OF_A_NUMBER if any(map(str.isdigit, unit)) else 1 for unit in units]


def _use_by_authors(uses: sparse.csr_array, authors: numpy.ndarray) -> numpy.ndarray:
    """For each unit, the sum over authors of their weightiest use of it. One author's word weighs little."""
    found = uses.tocoo()
    own, places = numpy.unique(authors[found.row] * uses.shape[1] + found.col, return_inverse=True)
    weightiest = numpy.zeros(len(own))
    numpy.maximum.at(weightiest, places, found.data)
    units = own % uses.shape[1]
    texts, people = numpy.bincount(found.col), numpy.bincount(units)
    return numpy.bincount(units, weightiest) * numpy.select([people > 1, texts > 1], [1, 1e-2], 1e-4)


def _per_word(text: Text, wording: Wording) -> float:
    """One over the text's length, and more for a sentence than for a headline, which has few small words."""
    small_words = sum(word.lower() in _GLUE for word in wording.written)
    length = sum(not word.startswith("http") for word in text.post.text.split())
    return (1 + small_words) ** _SENTENCE / max(length, len(wording.written), _SHORTEST) ** _LENGTH


def _nearness(cosines: numpy.ndarray) -> sparse.csr_array:
    """How well each report stands for each other one: it is alike, and of the same time."""
    near = sparse.coo_array(cosines * (cosines > _RELATED))
    near.data *= numpy.exp(-abs(near.row - near.col) / (_REACH * len(cosines)))
    return sparse.csr_array(near + sparse.eye_array(len(cosines)))


def key_places(reports: Reports, limit: int) -> list[int]:
    """The places of the `limit` reports that tell the most, in order of time.

    A reply is taken only if another author bears it out, or there is nothing else.
    """
    texts, wordings, scores, authors, cosines, copies, borne_out = reports
    voices = scores * _quietness(texts) ** _QUIET / copies**_COPIES
    holds, units = membership([each.units for each in wordings])
    uses = sparse.csr_array(holds * voices[:, None])
    weights = _use_by_authors(uses, authors) ** _USE * _kinds(wordings, units)
    weights *= (_bursts(uses, sum(bool(text.post.created_at) for text in texts)) + 0.05) ** _BURST
    worth = scores**_REPORT * (borne_out + 0.2) ** _BORNE_OUT * list(map(_per_word, texts, wordings))
    untold = _nearness(cosines)
    voices /= (untold @ voices) ** _CROWDING

    chosen: list[int] = []
    is_chat = (borne_out == 0) & [bool(text.post.reply_to) for text in texts]
    likeness, is_open = numpy.zeros(len(texts)), ~is_chat | is_chat.all()
    while len(chosen) < limit and is_open.any():
        gains = worth * (holds @ weights) * (untold @ voices) ** _STANDS_FOR * (1.001 - likeness) ** _UNLIKE
        chosen.append(best := int(numpy.where(is_open, gains, -math.inf).argmax()))
        weights[holds[[best]].indices] *= _ONCE_TOLD
        untold.data = numpy.maximum(untold.data - untold[[best]].toarray()[0, untold.indices], 0)
        likeness = numpy.maximum(likeness, cosines[best])
        is_open &= [not wordings[best].repeats(each) for each in wordings]
    return sorted(chosen)
