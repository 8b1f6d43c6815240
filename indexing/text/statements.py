"""A text's words with its figures and negations in one spelling, for comparing what two texts say.

    plain_words("It isn't $1.5B")  ->  ["it", "is", "not", "1500000000", "dollars"]

No store holds these, so changing them changes no analysis.
"""

from collections.abc import Iterator
from decimal import Decimal

import regex

from tkr_search.indexing.text.cleanup import fold

NEGATIONS = frozenset(
    "not no never none nobody nothing nowhere neither nor without non hardly barely".split()
)
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
_VALUES = {word: at for at, word in enumerate(_SMALL)} | {word: 20 + 10 * at for at, word in enumerate(_TENS)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "mil": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_SIGNS = {"$": "dollars", "£": "pounds", "€": "euros", "¥": "yen", "%": "percent", "°": "degrees"}
_SAME_WORD = _SIGNS | {"dollar": "dollars", "pound": "pounds", "euro": "euros", "per cent": "percent"}
_SAME_WORD |= {"<": "under", ">": "over"}
_SAME_WORD |= {word: f"{at}th" for at, word in enumerate(_ORDINALS, start=1)}

# A dash after a word or a mark, or before a count of people, is punctuation.
MINUS = r"(?<![^\s(:=])[-−–](?![0-9,]+\s(?i:dead|died|killed|hurt|injured|wounded|missing|people)\b)"
_CONTRACTED = regex.compile(
    r"\b(ca|wo|ai|is|are|was|were|do|does|did|has|have|had|could|would|should|must)n(?:['’]?t|not)\b"
)
_SHORTENED = {"ca": "can", "wo": "will", "ai": "is"}
_BELOW_HUNDRED = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[1:10])})\b)?|{'|'.join(_SMALL)})\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_TOKEN = regex.compile(
    rf"""(?P<ordinal>[0-9]+)(?:st|nd|rd|th)\b
    | [0-9]+(?:[:/][0-9]+)+
    | (?P<minus>{MINUS}|minus\ )?(?P<money>[$£€¥])?
      (?P<digits>[0-9]{{1,3}}(?:,[0-9]{{3}})+(?:\.[0-9]+)?(?![0-9])|[0-9]+(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)
      (?:[ -]?(?P<scale>{_SCALE}|(?:k|mn|mil|bn|tn)\b|(?(money)[mb]\b|(?!))))?
    | (?P<minus>minus\ )?(?P<spelled>(?:{_BELOW_HUNDRED}|a(?=\ {_SCALE}))
      (?:[ -]{_SCALE}(?:(?:\ and)?\ {_BELOW_HUNDRED})?)*)
    | (?<=[0-9%])(?P<to>\ ?[-–—]\ ?)(?=[$£€¥]?[0-9])
    | per\ cent\b | [%°] | [<>](?=\ ?[$£€¥]?[0-9]) | \p{{L}}[\p{{L}}\p{{M}}]*(?:['’.]\p{{L}}+)*""",
    regex.VERBOSE,
)


def _spelled_value(spelled: str) -> int:
    total = group = 0
    for word in spelled.replace("-", " ").split():
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _VALUES.get(word, 0)
    return total + group


def _normal_words(token: regex.Match) -> Iterator[str]:
    if token["digits"] or token["spelled"]:
        value = Decimal(
            token["digits"].replace(",", "") if token["digits"] else _spelled_value(token["spelled"])
        )
        if scale := token["scale"]:
            value *= _SCALES.get(scale) or _SHORT_SCALES[scale]
        spelling = f"{value:f}".rstrip("0").rstrip(".") if "." in f"{value:f}" else f"{value:f}"
        yield "-" * bool(token["minus"]) + spelling
        yield from [_SIGNS[token["money"]]] if token["money"] else []
    elif token["ordinal"]:
        yield f"{token['ordinal']}th"
    else:
        yield "to" if token["to"] else _SAME_WORD.get(token[0]) or regex.sub("['’.]", "", token[0])


def plain_words(text: str) -> list[str]:
    """In lower case and without punctuation. "5-15" becomes "5 to 15", and "Three" becomes "3"."""
    text = _CONTRACTED.sub(
        lambda found: f"{_SHORTENED.get(found[1], found[1])} not", " ".join(fold(text).split())
    )
    return [word for token in _TOKEN.finditer(text) for word in _normal_words(token)]


def is_figure(plain_word: str) -> bool:
    return plain_word.lstrip("-")[:1].isdigit()


def first_number(text: str) -> float:
    """The value of its first plain number, or 0."""
    return next((float(word) for word in plain_words(text) if regex.fullmatch(r"-?[0-9.]+", word)), 0.0)
