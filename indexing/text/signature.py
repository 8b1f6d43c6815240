"""The author line that ends an embedded tweet: "— National Zoo (@NationalZoo) August 19, 2015"."""

import re
from typing import NamedTuple

_HANDLE_AND_DATE = re.compile(
    r"\(@(\w{1,30})\)\s*(?:[A-Z][a-z]{2,8} \d\d?, \d{4}|\d\d? [A-Z][a-z]{2,8} \d{4})\s*$"
)
_LONGEST_NAME = 54
_LAST_CAPITALISED_WORDS = re.compile(r"(?:(?<![\w#@.])[A-Z](?:\.|[\w'’-]*) +){1,3}$")


class Signature(NamedTuple):
    """An author line. It begins at `start`, which is a guess if no dash stands before it."""

    start: int
    name: str
    handle: str


def find_signature(text: str) -> Signature | None:
    if "(@" not in text or not (ending := _HANDLE_AND_DATE.search(text)):
        return None
    earliest = max(0, ending.start() - _LONGEST_NAME)
    start = text.rfind("—", earliest, ending.start())
    if start < 0:
        name = _LAST_CAPITALISED_WORDS.search(text, earliest, ending.start())
        start = name.start() if name else ending.start()
    return Signature(start, text[start : ending.start()].strip("— "), ending[1])


def without_signature(text: str) -> str:
    signature = find_signature(text)
    return text[: signature.start].rstrip() if signature else text
