"""From the signs that an answer is right to the probability that it is.

There is a logistic model for each source. `python -m scripts.fit_trust` fits them, and they ship in
weights/trust.json.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache

from tkr_search.answering.voting import Candidate
from tkr_search.answering.weighing import is_idle, is_no_evidence
from tkr_search.models.saved import SHIPPED
from tkr_search.reader.decoding import logit

FILE = SHIPPED / "trust.json"
# The post is taken to say it from this probability on. Other answers are scored by whether they are right,
# which is rarer than that the posts say, so they are sure from a lower score.
POST_SAYS, SURE = 0.5, 0.35
_IF_RULED_OUT, _RULING_OUT = 0.3, ("out_of_period", "another_event")
Signs = dict[str, float]


@cache
def _models() -> dict[str, dict[str, float]]:
    return json.loads(FILE.read_bytes())["models"]


def probability(model: str, signs: Mapping[str, float]) -> float:
    weights = _models()[model]
    evidence = weights["intercept"] + math.fsum(weights[name] * value for name, value in signs.items())
    return 1 / (1 + math.exp(-evidence))


def score_of(
    model: str, candidate: Candidate, signs: Mapping[str, float], is_ruled_out: bool = False
) -> float:
    """The model's probability, but low whatever else speaks for it if no post is evidence for the answer, or
    if none is of the time or event asked about. The questions that it was fitted on have too few of those."""
    is_ruled_out |= any(map(signs.get, _RULING_OUT)) or all(map(is_no_evidence, candidate.witnesses))
    return probability(model, signs) * (_IF_RULED_OUT if is_ruled_out else 1)


def signs_of_vote(candidate: Candidate, rivals: Sequence[Candidate]) -> Signs:
    """What the posts that give an answer say for it. `rivals` are all answers given, this one among them."""
    witnesses, best = candidate.witnesses, candidate.witnesses[0]
    return {
        "support": logit(candidate.support),
        "share_of_support": candidate.support / (math.fsum(each.support for each in rivals) + 0.01),
        "posts": math.log(1 + sum(each.reading.answerable for each in witnesses)),
        "answerable": logit(max(each.reading.answerable for each in witnesses)),
        "relevance": logit(max(each.relevance for each in witnesses)),
        "idle": is_idle(best),
    }
