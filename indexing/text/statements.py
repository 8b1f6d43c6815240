"""A text's words with its figures and negations in one spelling, for comparing what two texts say.

    plain_words("It isn't $1.5B")  ->  ["it", "is", "not", "1500000000", "dollars"]

No store holds these, so changing them changes no analysis.
"""

from collections.abc import Iterator
from decimal import Decimal

import regex
from text_to_num import find_numbers

from tkr_search.indexing.text.cleanup import fold

NEGATIONS = frozenset(
    "not no never none nobody nothing nowhere neither nor without non hardly barely".split()
)
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "mil": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_SIGNS = {"$": "dollars", "£": "pounds", "€": "euros", "¥": "yen", "%": "percent", "°": "degrees"}
_SAME_WORD = _SIGNS | {"dollar": "dollars", "pound": "pounds", "euro": "euros", "per cent": "percent"}
_SAME_WORD |= {"<": "under", ">": "over"}

# A dash after a word or a mark, or before a count of people, is punctuation.
MINUS = r"(?<![^\s(:=])[-−–](?![0-9,]+\s(?i:dead|died|killed|hurt|injured|wounded|missing|people)\b)"
_CONTRACTED = regex.compile(
    r"\b(ca|wo|ai|is|are|was|were|do|does|did|has|have|had|could|would|should|must)n(?:['’]?t|not)\b"
)
_SHORTENED = {"ca": "can", "wo": "will", "ai": "is"}
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_A_BEFORE_SCALE = regex.compile(rf"\ba(?= {_SCALE})")
_PIECE = regex.compile(rf"[0-9]+ {_SCALE}|\w+ ?|.")
_HYPHEN = regex.compile(r"(?<=\w)-(?=\p{L})")
_TOKEN = regex.compile(
    rf"""(?P<ordinal>[0-9]+)(?:st|nd|rd|th)\b
    | [0-9]+(?:[:/][0-9]+)+
    | (?P<minus>{MINUS}|minus\ )?(?P<money>[$£€¥])?
      (?P<digits>[0-9]{{1,3}}(?:,[0-9]{{3}})+(?:\.[0-9]+)?(?![0-9])|[0-9]+(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)
      (?:[ -]?(?P<scale>{_SCALE}|(?:k|mn|mil|bn|tn)\b|(?(money)[mb]\b|(?!))))?
    | (?<=[0-9%])(?P<to>\ ?[-–—]\ ?)(?=[$£€¥]?[0-9])
    | per\ cent\b | [%°] | [<>](?=\ ?[$£€¥]?[0-9]) | \p{{L}}[\p{{L}}\p{{M}}]*(?:['’.]\p{{L}}+)*""",
    regex.VERBOSE,
)


class _Piece(str):
    """A word or a mark, with the methods that text2num asks of a token."""

    text = str.strip

    def nt_separated(self, previous: str) -> bool:
        return self.text() == "second" or previous == "zero "  # "a thirty second ad" is no 32nd

    def not_a_number_part(self) -> bool:
        """text2num would read "hundreds" as 100, and "o" as 0."""
        return self.text().endswith("s") or self.text() in ("o", "point")


def _with_digits(text: str) -> str:
    """Writes number words as digits. A scale with no number word before it stays, as in "few hundred"."""
    text = _A_BEFORE_SCALE.sub("one", _HYPHEN.sub(" ", text))
    pieces: list[str] = list(map(_Piece, _PIECE.findall(text)))
    for number in reversed(find_numbers(pieces, "en", 0)):
        if pieces[number.start].strip() not in _SCALES:
            pieces[number.start : number.end] = [f" {number.text} "]
    return " ".join("".join(pieces).split())


def _normal_words(token: regex.Match) -> Iterator[str]:
    if token["digits"]:
        value = Decimal(token["digits"].replace(",", ""))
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
    """The text's words in lower case, without punctuation. "5-15" gives "5 to 15", and "Three" gives "3"."""
    text = _CONTRACTED.sub(
        lambda found: f"{_SHORTENED.get(found[1], found[1])} not", " ".join(fold(text).split())
    )
    return [word for token in _TOKEN.finditer(_with_digits(text)) for word in _normal_words(token)]


def is_figure(plain_word: str) -> bool:
    return plain_word.lstrip("-")[:1].isdigit()


def first_number(text: str) -> float:
    """The value of the first number in the text that is no ordinal or time, or 0."""
    return next((float(word) for word in plain_words(text) if regex.fullmatch(r"-?[0-9.]+", word)), 0.0)
