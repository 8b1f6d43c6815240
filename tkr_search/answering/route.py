"""The first step: what kind of answer a question wants, and about what time.

Logistic models tell that from its words and its vector. `python -m scripts.fit_router` fits them.
"""

import gzip
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, Literal, get_args

import numpy
import orjson

from tkr_search.answering.dates import NamedDate, named_dates
from tkr_search.indexing.text.cleanup import fold
from tkr_search.models.saved import SHIPPED
from tkr_search.models.search_models import SearchModels

FILE = SHIPPED / "router.json.gz"
Kind = Literal["fact", "list", "yes_no", "changing"]
KINDS: tuple[Kind, ...] = get_args(Kind)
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


def wording_features(question: str) -> list[str]:
    """The question's words, pairs of words, endings and opening. All digits count as one."""
    words = ["<", *re.findall(r"\w+|[?,:]", re.sub(r"\d", "0", fold(question))), ">"]
    endings = [f"-{word[-2:]}" if len(word) > 3 else word for word in words]
    pairs = [*pairwise(words), *zip(words, endings[1:], strict=False), *zip(endings, words[1:], strict=False)]
    last_letters = [f"-{word[-1]}" if len(word) > 3 else word for word in words]
    pairs += [
        (word, " ".join(last_letters[at + 1 : at + 1 + span]))
        for at, word in enumerate(words)
        for span in (1, 2, 3)
    ]
    return sorted({*words, *map(" ".join, pairs), " ".join(words[:3]), " ".join(words[:2] + endings[2:4])})


@cache
def _weights() -> dict[str, Any]:
    return orjson.loads(gzip.decompress(FILE.read_bytes()))


def _route(question: str, vector: numpy.ndarray) -> Route:
    weights = _weights()
    rows = [weights["wording"][name] for name in wording_features(question) if name in weights["wording"]]
    logits = numpy.sum([weights["intercepts"], vector @ weights["vector"], *rows], axis=0)
    odds = numpy.exp(logits[: len(KINDS)])
    cuts_off, asks_time = (1 / (1 + numpy.exp(-logits[len(KINDS) :]))).tolist()
    dates = named_dates(question) if cuts_off >= _DAY_CUTS_OFF or re.search(r"\d{4}", question) else []
    # To miss a cut-off gives a wrong figure, while a needless one at the end of a named day loses little.
    likely = (each for each in dates if cuts_off >= (_DAY_CUTS_OFF if each.precision >= 3 else 0.5))
    cut_off = max(likely, key=lambda each: each.precision, default=None)
    period = next((each for each in dates if each is not cut_off and each.has_year), None)
    changing = float(odds[KINDS.index("changing")] / odds.sum())
    return Route(KINDS[odds.argmax()], changing, asks_time >= 0.5, cut_off, period)


def routes(questions: Sequence[str], models: SearchModels) -> list[Route]:
    return list(map(_route, questions, models.embedder.embed(questions)))
