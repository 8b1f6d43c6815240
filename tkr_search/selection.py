"""From what a user types to the posts meant."""

import re
import string
from calendar import monthrange
from datetime import datetime, timedelta
from typing import TypedDict

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.values import as_text
from tkr_search.indexing.stores.protocol import Selection
from tkr_search.indexing.text.hashtags import LONGEST_HASHTAG, hashtag_key
from tkr_search.indexing.text.terms import query_terms
from tkr_search.indexing.times import parse_time

MOST_QUERY_WORDS = 200
_TIME_OF_DAY = re.compile(r"\d:\d|\dT\d|\d ?[ap]m\b|^\d{9}", re.IGNORECASE)
_MONTH_ALONE = re.compile(r"\d{4}\W+(?:\d\d?|[A-Za-z]+)|(?:\d\d?|[A-Za-z]+)\W+\d{4}")
_AROUND_A_HASHTAG = string.punctuation.replace("_", "")


class BadSelection(TkrError):
    """A hashtag, query or period that no store could take."""


class Conditions(TypedDict, total=False):
    """A selection as a user gives it, such as `{"hashtag": "flood", "since": "2025-03-04"}`."""

    hashtag: str | None
    query: str | None
    since: object
    until: object


def shifted(time: str, by: timedelta) -> str:
    """A stored time moved by `by`, but never to before the year 1."""
    moment = datetime.fromisoformat(time).replace(tzinfo=None)
    return (moment + max(by, datetime.min - moment)).isoformat()[:19] + "Z"


def _time(value: object, is_end: bool) -> str | None:
    try:
        time = parse_time(value)
    except ValueError as error:
        raise BadSelection(f"Bad period: {error}.") from error
    spelling = str(value).strip()
    if not (time and is_end) or _TIME_OF_DAY.search(spelling):
        return time
    year, month, day = map(int, time[:10].split("-"))
    if len(spelling) == 4:
        month, day = 12, 31
    elif _MONTH_ALONE.fullmatch(spelling):
        day = monthrange(year, month)[1]
    return f"{year:04}-{month:02}-{day:02}T23:59:59Z"


def select(
    hashtag: str | None = None, query: str | None = None, since: object = None, until: object = None
) -> Selection:
    """The posts with that hashtag, all the words of `query`, and a time in that period.

    An `until` without a time of day includes that whole day, month or year.
    """
    terms = query_terms(as_text(query) or "") if query is not None else ()
    if query is not None and not 0 < len(terms) <= MOST_QUERY_WORDS:
        raise BadSelection(f"A query needs from 1 to {MOST_QUERY_WORDS} words or hashtags.")
    key = hashtag_key(as_text(hashtag) or "").strip(_AROUND_A_HASHTAG) if hashtag is not None else None
    if key is not None and not 0 < len(key) <= LONGEST_HASHTAG:
        raise BadSelection(
            f"A hashtag has from 1 to {LONGEST_HASHTAG} characters; in a shell, quote it or leave out the #."
        )
    selection = Selection(key, terms, _time(since, False), _time(until, True))
    if selection.since and selection.until and selection.since > selection.until:
        raise BadSelection(
            f"The period ends ({selection.until}) before it starts ({selection.since}); swap them."
        )
    return selection
