"""How much a post reads like a report: a plain, whole statement of fact."""

import re

from tkr_search.concepts.texts import Text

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


def as_a_report(text: Text) -> float:
    """1 for a plain statement, 2 if it names a source too, and less for each sign of chat or of a cut."""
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


def as_a_sentence(words: list[str]) -> int:
    """Its number of different small words, plus one. Headlines and lists of keywords have few."""
    return 1 + len(_GLUE.intersection(words))
