"""Figures that change, such as a death toll: early reports are many, and later ones are right."""

import math
from collections.abc import Sequence
from statistics import median_low

from tkr_search.answering.intent import Intent
from tkr_search.answering.results import Claim
from tkr_search.answering.voting import Candidate
from tkr_search.indexing.stores.protocol import Hit
from tkr_search.indexing.text.statements import first_number

_LEAST_SHARE_OF_BEST = 0.25
# Unless the latest is asked for, a figure replaces an earlier one only if this share of later posts agree.
_LEAST_SHARE_OF_LATER = 0.5
_LONGEST_VALUE = 8  # words


def may_change(intent: Intent) -> bool:
    return intent.counts or intent.record or (intent.latest and intent.answer_type in ("number", "time"))


def latest_hits(hits: Sequence[Hit], limit: int) -> list[Hit]:
    """Of the hits that are not far less relevant than the best, the newest."""
    dated = [hit for hit in hits if hit.post.created_at and hit.score >= _LEAST_SHARE_OF_BEST * hits[0].score]
    return sorted(dated, key=lambda hit: hit.post.created_at or "", reverse=True)[:limit]


def in_order_of_time(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The well-supported values that dated posts give, each placed in time by its middle post."""
    least = _LEAST_SHARE_OF_BEST * max(each.support for each in candidates)
    return sorted(
        (each for each in candidates if each.times and each.support >= least),
        key=lambda each: median_low(each.times),
    )


def current(candidates: Sequence[Candidate], intent: Intent) -> Candidate:
    """The value that stands: the last that is well supported or, for a record, the largest."""
    values = in_order_of_time(candidates)
    if intent.record and values:
        return max(values, key=lambda each: first_number(each.answer))

    def weight_since(time: str, some: Sequence[Candidate]) -> float:
        return math.fsum(
            w.weight for each in some for w in each.witnesses if (w.post.created_at or "") >= time
        )

    def stands(value: Candidate) -> bool:
        own, rivals = (weight_since(value.times[0], some) for some in ([value], values))
        return value is candidates[0] or (len(value.witnesses) > 1 and own >= _LEAST_SHARE_OF_LATER * rivals)

    return next((each for each in reversed(values) if intent.latest or stands(each)), candidates[0])


def history_of(candidates: Sequence[Candidate]) -> list[Claim]:
    """The values by their first posts. A span as long as a sentence is no value."""
    values = [each for each in in_order_of_time(candidates) if len(each.answer.split()) <= _LONGEST_VALUE]
    values.sort(key=lambda each: each.times[0])
    return [each.claim() for each in values] if len(values) > 1 else []
