"""The last step: from the signs that an answer is right to the probability that it is.

Logistic models do that, for two readers and for one. `python -m scripts.fit_judge` fits them.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from tkr_search.answering.candidates import Candidate
from tkr_search.answering.findings import Findings
from tkr_search.answering.signs import Signs, is_ruled_out, own_post_signs, standing_signs, stated_signs
from tkr_search.models.saved import SHIPPED

FILE = SHIPPED / "judge.json"
SURE = 0.5
POST_SAYS = 0.5
IF_RULED_OUT = 0.3
_PLAINLY_SILENT = 0.05
_HOPE_IN_A_SEARCH, _HOPE_AROUND_A_POST = 0.02, 0.22


class Verdict(NamedTuple):
    """`stated` is the probability that posts give this answer, and `score` that it is the right one."""

    candidate: Candidate
    stated: float
    score: float


def model_names(found: Findings) -> tuple[str, str]:
    """The models for whether an answer is stated, and for whether it stands."""
    kind, readers = found.asked.route.kind, "one reader" if found.checks is None else "two readers"
    place = "in a thread" if found.asked.has_thread else "around a post" if found.asked.own else "search"
    stated = "yes or no" if kind == "yes_no" else place
    return f"{readers}: stated, {stated}", f"{readers}: stands, {'item' if found.is_list else stated}"


@dataclass(frozen=True)
class Judge:
    """`models` has each model's intercept, and its weight for each sign."""

    models: Mapping[str, Mapping[str, float]]

    def probability(self, model: str, signs: Signs) -> float:
        weights = self.models[model]
        evidence = weights["intercept"] + math.fsum(
            weights.get(name, 0) * value for name, value in signs.items()
        )
        return 1 / (1 + math.exp(-evidence))

    def post_says(self, found: Findings) -> float:
        """The probability that a question's own post answers it."""
        if found.asked.route.kind == "yes_no":
            return max((each.score for each in self.verdicts(found)), default=0.0)
        own = found.own_proposal
        return self.probability("own post", own_post_signs(own, found.asked.question)) if own else 0.0

    def post_settles(self, found: Findings) -> bool:
        """Whether the posts around a question's own are not worth reading. A topic that only a search gave is
        often another, so it is read only if the post plainly does not say."""
        own = found.asked.own
        is_guessed = all(topic.source == "search" for topic in found.asked.knowledge.topics)
        has_thread = own and (own.post.reply_to or own.post.quote)
        return self.post_says(found) >= (_PLAINLY_SILENT if is_guessed and not has_thread else POST_SAYS)

    def deserves_second_reader(self, found: Findings) -> bool:
        """True if the first reader leaves any hope of an answer, and always for a yes or no or a thread."""
        asked = found.asked
        if asked.route.kind == "yes_no" or asked.has_thread:
            return bool(asked.sources)
        chances = (chance for each, chance in self.stated(found).items() if list(each.sources) != [asked.own])
        return max(chances, default=0) >= (_HOPE_AROUND_A_POST if asked.own else _HOPE_IN_A_SEARCH)

    def stated(self, found: Findings) -> dict[Candidate, float]:
        model, _ = model_names(found)
        return {each: self.probability(model, stated_signs(each, found)) for each in found.candidates}

    def verdicts(self, found: Findings) -> list[Verdict]:
        """A verdict on each candidate, the likeliest first."""
        (_, model), stated = model_names(found), self.stated(found)
        verdicts = []
        for each, chance in stated.items():
            most = IF_RULED_OUT if is_ruled_out(each, found) else 1.0
            score = self.probability(model, standing_signs(each, stated, found))
            verdicts.append(Verdict(each, most * chance, most * score))
        return sorted(verdicts, key=lambda each: -each.score)


@cache
def shipped_judge() -> Judge:
    return Judge(json.loads(FILE.read_bytes()))
