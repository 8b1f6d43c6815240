"""Whether a number is a tweet's own id, or may have been rounded and so be shared with another tweet.

A tweet id ends in a 12-bit counter that is nearly always 0 or little more. So about 70% of real ids fit a
float exactly, and one such id alone cannot show whether it was rounded. The rest of its file can.
"""

import re
from decimal import Decimal

from tkr_search.indexing.files.values import as_id

SHORTEST_ID = 17
LONGEST_ID = 19
_COUNTER_MASK = 0xFFF
_UNLIKELY_COUNTER = 64
_SPREADSHEET_DIGITS = 15
_IDS_THAT_PROVE_ROUNDING = 200
_GUARDED_NUMBER = re.compile(r"(?:x|'|ID:)(\d{17,})|(\d{17,})\.0")


def unguarded(value: object) -> str | None:
    """An id without what R, spreadsheets and pandas add to a long number."""
    given = as_id(value)
    guarded = _GUARDED_NUMBER.fullmatch(given) if given and not given.isdigit() else None
    return guarded[1] or guarded[2] if guarded else given


def platform_id(value: object) -> str | None:
    """The id as `Post.platform_id`, or None if it is not to be trusted. In Twitter's own formats, an id given
    as a string is exact, and one given as a number may have been rounded."""
    digits = as_id(value)
    if not digits or not digits.isascii() or not digits.isdigit():
        return None
    was_rounded = (
        not isinstance(value, str)
        and SHORTEST_ID <= len(digits) <= LONGEST_ID
        and _is_plainly_rounded(digits)
    )
    return None if was_rounded else f"twitter:{digits}"


def first_version(tweet_id: object, history: object) -> str | None:
    """The `platform_id` of an edited tweet is that of its first version. `history` lists their ids."""
    ids = [id for id in map(platform_id, history if isinstance(history, list) else []) if id]
    return min(ids, key=lambda id: (len(id), id), default=platform_id(tweet_id))


def tweet_url(author: object, tweet_id: object) -> str | None:
    return f"https://x.com/{as_id(author) or 'i'}/status/{as_id(tweet_id)}" if platform_id(tweet_id) else None


class PlainFileIds:
    """Decides whether the ids in a plain table are tweets' own. Ask in the file's order: one id that rounding
    cannot produce clears the rest."""

    def __init__(self) -> None:
        self._seen_intact = False
        self._doubtful: dict[str, object] = {}

    def platform_id(self, digits: str | None, content: object) -> str | None:
        """An id that may be rounded, and that came before with another `content`, was rounded."""
        if (
            not digits
            or not SHORTEST_ID <= len(digits) <= LONGEST_ID
            or not digits.isascii()
            or not digits.isdigit()
        ):
            return None
        if digits[0] == "0" or _is_plainly_rounded(digits):
            return None
        if not self._seen_intact:
            if _could_be_rounded(digits):
                if digits not in self._doubtful and len(self._doubtful) >= _IDS_THAT_PROVE_ROUNDING:
                    return None
                if self._doubtful.setdefault(digits, content) != content:
                    return None
            else:
                self._seen_intact = True
        return f"twitter:{digits}"


def _is_plainly_rounded(digits: str) -> bool:
    if digits.endswith("00000000"):
        return True
    return int(digits) & _COUNTER_MASK >= _UNLIKELY_COUNTER and _could_be_rounded(digits)


def _could_be_rounded(digits: str) -> bool:
    """Whether rounding could have made these digits: a spreadsheet's, a float's, or JavaScript's, which pads
    a float's shortest spelling with zeros."""
    number = int(digits)
    if len(digits.rstrip("0")) <= _SPREADSHEET_DIGITS:
        return True
    return number in (int(float(number)), int(Decimal(repr(float(number)))))
