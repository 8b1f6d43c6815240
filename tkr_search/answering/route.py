"""The first step: what kind of answer a question wants, and about what time.

Logistic models tell that from its words and its vector. `python -m scripts.fit_router` fits them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, cast

import numpy

from tkr_search.answering.dates import NamedDate, named_dates
from tkr_search.answering.linear import classifier, wording_features
from tkr_search.models.saved import SHIPPED
from tkr_search.models.search_models import SearchModels

FILE = SHIPPED / "router.json.gz"
Kind = Literal["fact", "list", "yes_no", "changing"]
_MAY_CHANGE, _DAY_CUTS_OFF = 0.25, 0.15
FLAGS = ("cut_off", "asks_time")


@dataclass(frozen=True)
class Route:
    """`changing` is the probability that reports revise the answer. `cut_off` is a date that the answer must
    not come after, and `period` one that only says which event is meant."""

    kind: Kind = "fact"
    changing: float = 0.0
    asks_time: bool = False
    cut_off: NamedDate | None = None
    period: NamedDate | None = None

    @property
    def may_change(self) -> bool:
        """Whether the latest posts are worth reading too."""
        return self.changing >= _MAY_CHANGE

    def in_zone(self, zone: str) -> "Route":
        cut_off, period = (each and replace(each, zone=zone) for each in (self.cut_off, self.period))
        return replace(self, cut_off=cut_off, period=period)


def _route(question: str, vector: numpy.ndarray) -> Route:
    features = wording_features(question)
    kinds = classifier(FILE, "kind").chances(features, vector)
    cuts_off, asks_time = (classifier(FILE, flag).chances(features, vector)["1"] for flag in FLAGS)
    dates = named_dates(question) if cuts_off >= _DAY_CUTS_OFF or re.search(r"\d{4}", question) else []
    # To miss a cut-off gives a wrong figure, while a needless one at the end of a named day loses little.
    likely = (each for each in dates if cuts_off >= (_DAY_CUTS_OFF if each.precision >= 3 else 0.5))
    cut_off = max(likely, key=lambda each: each.precision, default=None)
    period = next((each for each in dates if each is not cut_off and each.has_year), None)
    return Route(cast(Kind, next(iter(kinds))), kinds["changing"], asks_time >= 0.5, cut_off, period)


def routes(questions: Sequence[str], models: SearchModels) -> list[Route]:
    return list(map(_route, questions, models.embedder.embed(questions)))
