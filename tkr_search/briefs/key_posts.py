"""The few posts that tell the most of what happened.

Words and pairs of words weigh by how many texts use them, the more so if those read like reports. Posts are
then taken one by one, each for the weight per word that it adds to those before it.
"""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tkr_search.briefs.figures import Counted, counted_in
from tkr_search.concepts.sample import Text
from tkr_search.indexing.text.spellings import stems
from tkr_search.indexing.text.stop_words import stop_words

_PERSONAL = re.compile(
    r"\b(?:i|i'm|im|i've|me|my|we|our|us|you|your|u|ur|lol|omg|wtf|please|pls|pray\w*|thoughts|god|love|thanks?"
    r"|fuck\w*|shit|follow|click|watch|video|photos?|pics?|live|via|read|here)\b"
)
_ATTRIBUTING = re.compile(
    r"\b(?:says?|said|reports?|confirm\w*|announc\w+|declar\w+|according|officials?"
    r"|at least|more than|after)\b"
)
_CUT = re.compile(r"(?:…|\.\.\.)\s*(?:https?:\S*\s*)*$")
_NUMBER = re.compile(r"(?<![\w#@])\d")
_GLUE = frozenset("the a an of in is are has have was were and at to from by on as with".split())
_WORDS_OF_A_SENTENCE = 12
_PER_FAULT = 0.6
_WORD = re.compile(r"[#@]?\w+(?:['’.,]\w+)*")
_DAMPING = 0.75
_OF_A_PAIR, _OF_A_NUMBER = 2.0, 0.5
_ONCE_TOLD = 0.1
_IF_OLD_NEWS = 0.5  # for a post whose figures have all been given
_REPEATS = 0.6  # the share of the shorter one's words that two posts have in common
_SHORTEST = 10
_LONGEST = 50  # words; those after them add nothing


def _report_score(text: Text) -> float:
    """How much a text reads like a report.

    1 for a plain statement, 2 if it names a source too, and less for each sign of chat or of a cut.
    """
    wording, words = text.wording, text.wording.split()
    lowered = wording.replace("US", "").lower()
    tags = sum(word[0] in "#@" for word in words)
    faults = [
        len(_PERSONAL.findall(lowered)) + wording.count("!") + wording.count("?"),
        2 * text.post.text.startswith("@"),
        1.5 * bool(_CUT.search(text.post.text[-200:])),
        max(0, tags - 1) / 2,
        sum(word.isupper() and len(word) > 3 for word in words) / 3,
        max(0, _WORDS_OF_A_SENTENCE - len(words) + tags) / 4,
        0.5 * (not _NUMBER.search(wording)),
    ]
    return _PER_FAULT ** sum(faults) * (2 if _ATTRIBUTING.search(lowered) else 1)


def _sentence_score(words: list[str]) -> int:
    """The number of different small words, plus one. Headlines and lists of keywords have few."""
    return 1 + len(_GLUE.intersection(words))


class _Candidate(NamedTuple):
    words: set[str]
    units: set[str]
    report: float
    worth: float  # of each unit's weight


def _candidate(text: Text) -> _Candidate:
    words = _WORD.findall(text.wording.lower())
    opening, stop = words[:_LONGEST], stop_words(text.post.language or "en")
    plain = stems([word.lstrip("#") for word in opening])
    content = {stem for word, stem in zip(opening, plain, strict=True) if word not in stop and word[0] != "@"}
    pairs = {f"{one} {two}" for one, two in pairwise(plain) if one in content or two in content}
    report = _report_score(text)
    worth = report**0.5 * _sentence_score(opening) ** 0.6 / max(len(words), _SHORTEST)
    return _Candidate(content, content | pairs, report, worth)


def _weights(candidates: Sequence[_Candidate]) -> defaultdict[str, float]:
    """The weight of each word and pair of words. What only one text says weighs nothing."""
    texts = Counter(unit for each in candidates for unit in each.units)
    weights: defaultdict[str, float] = defaultdict(float)
    for each in candidates:
        for unit in each.units:
            if texts[unit] > 1:
                weights[unit] += each.report
    for unit, use in weights.items():
        kind = (_OF_A_PAIR if " " in unit else 1) * (_OF_A_NUMBER if re.search(r"\d", unit) else 1)
        weights[unit] = kind * use**_DAMPING
    return weights


def _repeats(one: _Candidate, other: _Candidate) -> bool:
    return len(one.words & other.words) > _REPEATS * min(len(one.words), len(other.words))


def key_texts(texts: Sequence[Text], limit: int) -> list[Text]:
    """The `limit` texts that tell the most, in order of time with the undated last."""
    candidates = list(map(_candidate, texts))
    weights = _weights(candidates)

    told: set[Counted] = set()

    def entry(at: int) -> tuple[float, float, int]:
        own = candidates[at]
        is_old_news = bool(told) and bool(figures := counted_in(texts[at])) and told.issuperset(figures)
        return (
            -own.worth
            * (_IF_OLD_NEWS if is_old_news else 1)
            * math.fsum(weights.get(unit, 0) for unit in own.units),
            -own.worth,
            at,
        )

    queue = sorted(entry(at) for at, each in enumerate(candidates) if each.words)
    chosen: list[int] = []
    while queue and len(chosen) < limit:
        at = heapq.heappop(queue)[-1]
        if queue and (now := entry(at)) > queue[0]:  # a gain only falls, so the others' need no update
            heapq.heappush(queue, now)
        elif not any(_repeats(candidates[at], candidates[other]) for other in chosen):
            chosen.append(at)
            told.update(counted_in(texts[at]))
            for unit in candidates[at].units:
                weights[unit] *= _ONCE_TOLD
    return sorted((texts[at] for at in chosen), key=lambda text: text.post.created_at or "undated")
