"""The things that posts count, such as the dead, and the values that they gave over time."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tkr_search.concepts.sample import Text
from tkr_search.indexing.text.spellings import uninflected
from tkr_search.indexing.text.statements import plain_words
from tkr_search.indexing.text.stop_words import VAGUE_WORDS, stop_words

Counted = tuple[str, str]  # a thing and its number
_OUTCOMES = {
    word: outcome
    for outcome, words in {
        "dead": "dead killed died die dies deaths fatalities lives perished",
        "injured": "injured injuries hurt wounded",
        "missing": "missing unaccounted",
        "evacuated": "evacuated evacuees evacuate flee fled",
        "displaced": "displaced homeless",
        "arrested": "arrested arrests detained",
    }.items()
    for word in words.split()
}
_CAUSING = {"dead": "kills|killed|killing|kill", "injured": "injures|injured|injuring|wounds|wounding"}
_ROUGHLY = r"(?:(?:at least|more than|over|about|around|nearly|some|up to) )?"
_NUMBER = r"(?<![\w.:/-])(\d+(?:\.\d+)?)(?![\w.:/])"
_BETWEEN = "people|persons|others|more|now|confirmed|reported|are|were|have|been|still|is|was|found"
_TOLL = re.compile(
    rf"\bdeath toll\b(?: \S+){{0,9}}? (?:to|at|reaches|hits|tops|passes|is|now) {_ROUGHLY}{_NUMBER}"
)
_CAUSED = {name: re.compile(rf"\b(?:{verbs}) {_ROUGHLY}{_NUMBER}") for name, verbs in _CAUSING.items()}
_BEFORE_A_WORD = re.compile(rf"(?<!\d to )(?<!\d of ){_NUMBER}(?: (?:{_BETWEEN})\b)* ([a-z]+)")
_NO_THINGS = frozenset(
    """seconds secs minutes hours days weeks months years yrs times things ways reasons photos pics pictures
    videos news followers likes retweets views tips facts dollars pounds euros percent yo miles kilometres
    kilometers""".split()
)
_MAY_COUNT = re.compile(r"(?i)\d|\b(?:one|t[we]|thr|thir|fo[ur][rt]|fi[vf]|six|seven|eight|nine|elev)")
_FEWEST_TEXTS, _FEWEST_FOR_A_VALUE, _LEAST_SHARE = 5, 2, 0.03
_SHARE_OF_AN_OUTCOME, _SHARE_OF_A_THING = 0.002, 0.005  # of all texts
_MOST_FIGURES, _MOST_VALUES = 4, 6


@dataclass(frozen=True)
class Reported:
    """So many distinct `texts` gave it, from `time` to `last_time`. `id` and `text` are the first's."""

    value: int | float
    texts: int
    time: str | None
    last_time: str | None
    id: str
    text: str


@dataclass(frozen=True)
class Figure:
    what: str
    values: list[Reported]


def _is_a_thing(value: str, word: str) -> bool:
    is_year = len(value) == 4 and "1900" <= value <= "2100"
    is_plural = word.endswith("s") and uninflected(word) != word and value != "1"
    is_telling = word not in _NO_THINGS and word not in VAGUE_WORDS and word not in stop_words("en")
    return is_plural and is_telling and not is_year


def _counted_in(wording: str) -> Iterator[Counted]:
    """Each thing with its number. A clause ends at punctuation, so "3 dead, 20 hurt" has no "dead 20"."""
    for clause in re.split(r"[,;:.!?|](?!\d)|\s[-–—]\s", re.sub(r"[#@]\w*\d\w*", " ", wording)):
        words = " ".join(plain_words(clause))
        before = {found[1]: found[2] for found in _BEFORE_A_WORD.finditer(words)}
        yield from (("dead", found[1]) for found in _TOLL.finditer(words))
        for outcome, pattern in _CAUSED.items():
            for found in pattern.finditer(words):
                if before.get(found[1]) not in (*_OUTCOMES, *_NO_THINGS, "year"):
                    before.pop(found[1], None)
                    yield outcome, found[1]
        for value, word in before.items():
            if word in _OUTCOMES or (word in clause and _is_a_thing(value, word)):  # not a name, as Dallas is
                yield _OUTCOMES.get(word, word), value


def counted_in(text: Text) -> list[Counted]:
    """Only English is read."""
    may_count = text.post.language in (None, "en") and _MAY_COUNT.search(text.wording)
    return list(dict.fromkeys(_counted_in(text.wording))) if may_count else []


def _reported(value: str, texts: list[Text]) -> Reported:
    first = min((text.post for text in texts), key=lambda post: post.created_at or "undated")
    last_time = max((text.post.created_at for text in texts if text.post.created_at), default=None)
    number = float(value) if "." in value else int(value)
    return Reported(number, len(texts), first.created_at, last_time, first.id, first.text)


def _well_supported(by_value: dict[str, list[Text]]) -> list[Reported]:
    """The commonest values and the latest, in order of their first report."""
    least = max(_FEWEST_FOR_A_VALUE, _LEAST_SHARE * sum(map(len, by_value.values())))
    found = [_reported(value, texts) for value, texts in by_value.items() if len(texts) >= least]
    latest = max(found, key=lambda each: each.time or "", default=None)
    kept = sorted(found, key=lambda each: (each is not latest, -each.texts, each.value))[:_MOST_VALUES]
    return sorted(kept, key=lambda each: (each.time or "undated", each.value))


def key_figures(texts: Sequence[Text]) -> list[Figure]:
    """Those that the most texts give."""
    found: defaultdict[str, defaultdict[str, list[Text]]] = defaultdict(lambda: defaultdict(list))
    for text in texts:
        for what, value in counted_in(text):
            found[what][value].append(text)
    figures = {what: _well_supported(by_value) for what, by_value in found.items()}
    support = Counter({what: sum(each.texts for each in values) for what, values in figures.items()})
    telling = [
        what
        for what, n in support.most_common()
        if n
        >= max(_FEWEST_TEXTS, len(texts) * (_SHARE_OF_AN_OUTCOME if what in _OUTCOMES else _SHARE_OF_A_THING))
    ]
    return [Figure(what, figures[what]) for what in telling[:_MOST_FIGURES]]
