"""A selection as a user gives it, and as much of its meaning as needs no store."""

import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypedDict, Unpack

from tkr_search.indexing.files.values import as_text
from tkr_search.indexing.stores.labels import LANGUAGE, by_account
from tkr_search.indexing.stores.protocol import Selection
from tkr_search.indexing.text.hashtags import LONGEST_HASHTAG, hashtag_key
from tkr_search.indexing.text.language import language_codes
from tkr_search.indexing.text.terms import query_terms
from tkr_search.indexing.times import parse_end, parse_time
from tkr_search.selection.where import MOST_CONDITIONS, BadSelection, Where, comparisons

MOST_QUERY_WORDS = 200
HELP = {
    "hashtag": "Only posts with this hashtag.",
    "query": "Only posts with all these words and #hashtags.",
    "since": "Only posts from this UTC date or time on.",
    "until": "Only posts up to and including this UTC date or time.",
    "author": "Only posts by one of these authors.",
    "language": "Only posts in one of these languages, such as es.",
    "where": "Only posts whose fields meet these conditions, such as likes>=10.",
}
_AROUND_A_HASHTAG = string.punctuation.replace("_", "")


class Filters(TypedDict, total=False):
    """All of a selection but its hashtag and query. Of several authors or languages, a post needs one."""

    since: object
    until: object
    author: str | Sequence[str] | None
    language: str | Sequence[str] | None
    where: Where | None


class QueryAndFilters(Filters, total=False):
    query: str | None


class HashtagAndFilters(Filters, total=False):
    hashtag: str | None


class Conditions(QueryAndFilters, HashtagAndFilters, total=False):
    """A selection as a user gives it, such as `{"hashtag": "flood", "where": "likes>=10"}`."""


def listed(values: object) -> list[str]:
    """One value or several, as a list of texts."""
    if hasattr(values, "columns"):
        raise BadSelection('Give one column of a DataFrame, such as frame["id"].')
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return [as_text(str(value)) or "" for value in several if value is not None]


def _hashtag(hashtag: str | None) -> str | None:
    key = hashtag_key(as_text(hashtag) or "").strip(_AROUND_A_HASHTAG) if hashtag is not None else None
    if key is not None and not 0 < len(key) <= LONGEST_HASHTAG:
        raise BadSelection(
            f"A hashtag has from 1 to {LONGEST_HASHTAG} characters; in a shell, quote it or leave out the #."
        )
    return key


def _period(since: object, until: object) -> tuple[str | None, str | None]:
    try:
        start, end = parse_time(since), parse_end(until)
    except ValueError as error:
        raise BadSelection(f"Bad period: {error}.") from error
    if start and end and start > end:
        raise BadSelection(f"The period ends ({end}) before it starts ({start}); swap them.")
    return start, end


def languages(language: object) -> list[str]:
    codes = [language_codes(each) for each in listed(language)]
    if not all(codes):
        raise BadSelection("Name a language by its code or its English name, such as es or Spanish.")
    return [code for own in codes for code in own]


def select(**given: Unpack[Conditions]) -> Selection:
    """Checks the conditions, and gives all of their selection but the author, whose names only a store knows.

    An `until` without a time of day includes that whole day, month or year.
    """
    if unknown := given.keys() - Conditions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    query, authors = given.get("query"), listed(given.get("author"))
    terms = query_terms(as_text(query) or "") if query is not None else ()
    if query is not None and not 0 < len(terms) <= MOST_QUERY_WORDS:
        raise BadSelection(f"A query needs from 1 to {MOST_QUERY_WORDS} words or hashtags.")
    codes = languages(given.get("language"))
    if max(len(authors), len(codes)) > MOST_CONDITIONS or not all(name.strip("@ ") for name in authors):
        raise BadSelection(f"Name up to {MOST_CONDITIONS} authors or languages, none of them empty.")
    matches = [each.match() for each in comparisons(given.get("where"))]
    matches += [by_account([LANGUAGE], codes)] if codes else []
    period = _period(given.get("since"), given.get("until"))
    return Selection(_hashtag(given.get("hashtag")), terms, *period, tuple(matches))


@dataclass(frozen=True)
class Described:
    """The conditions that a result came from, in one spelling."""

    hashtag: str | None
    query: str | None
    since: str | None
    until: str | None
    author: list[str]
    language: list[str]
    where: list[str]

    @classmethod
    def from_conditions(cls, given: Conditions) -> Self:
        selection, where = select(**given), list(map(str, comparisons(given.get("where"))))
        names = [name.lstrip("@") for name in listed(given.get("author"))], languages(given.get("language"))
        return cls(
            selection.hashtag, as_text(given.get("query")), selection.since, selection.until, *names, where
        )

    def in_words(self) -> str:
        """Such as: #flood and "bridge" by ada since 2025-03-04T00:00:00Z."""
        held = [self.hashtag and f"#{self.hashtag}", self.query and f'"{self.query}"', *self.where]
        more = {
            "by": " or ".join(self.author),
            "in": " or ".join(self.language),
            "since": self.since,
            "until": self.until,
        }
        narrowed = [f"{word} {value}" for word, value in more.items() if value]
        return " ".join(
            [" and ".join(filter(None, held)) or ("posts" if narrowed else "all posts"), *narrowed]
        )
