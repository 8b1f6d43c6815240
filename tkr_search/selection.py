"""From what a user types to the posts meant.

`select` parses and checks the conditions. `resolve` then fits them to one store, with a note wherever they
are probably not what the user meant.
"""

import logging
import os
import re
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from difflib import get_close_matches
from typing import NamedTuple, Self, TypedDict, Unpack

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.values import as_text
from tkr_search.indexing.post import Post, field_key
from tkr_search.indexing.stores import labels
from tkr_search.indexing.stores.accounts import OWN_NAMES, all_account_names
from tkr_search.indexing.stores.labels import LANGUAGE, Match, Span, by_account, key_span, label_span
from tkr_search.indexing.stores.protocol import Selection, Store, Words
from tkr_search.indexing.text.hashtags import LONGEST_HASHTAG, hashtag_key
from tkr_search.indexing.text.language import language_codes
from tkr_search.indexing.times import names_own_zone, parse_time
from tkr_search.indexing.zones import is_repeated, local_time, typed_time, zone_name
from tkr_search.query import BrokenQuery, doubts, fitted, parse_query, retweets_left_out, with_clauses
from tkr_search.wording import counted

MOST_CONDITIONS = 50
_CONDITION = re.compile(r"([^=<>]*?[^=<>!\s])\s*(!=|<=|>=|==?|<|>)\s*(.*)", re.DOTALL)
HELP = {
    "hashtag": "Only posts with this hashtag.",
    "query": 'Only posts with all these words, #hashtags and "phrases"; OR gives either, -word leaves out.',
    "since": "Only posts from this date or time on.",
    "until": "Only posts up to and including this date or time.",
    "author": "Only posts by one of these authors.",
    "language": "Only posts in one of these languages, such as es.",
    "where": "Only posts whose fields meet these conditions, such as likes>=10.",
    "timezone": "The zone of days, hours and dates, such as Europe/Paris. Default: TKR_TIMEZONE or UTC.",
}
_AROUND_A_HASHTAG = string.punctuation.replace("_", "")
_OWN_OPTIONS = {"author": "--author", "language": "--language", "lang": "--language", "hashtag": "--hashtag"}
_OWN_OPTIONS |= {"created_at": "--since and --until", "text": "--query"}
_MOST_CANDIDATES = 20_000
_WIDEST_OFFSET = timedelta(hours=15)
_log = logging.getLogger("tkr.hashtags")
_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


class BadSelection(TkrError):
    """A hashtag, query, period or condition that no store could take."""


@dataclass(frozen=True)
class Subset:
    """Posts that a program has picked out, as an item of a `where` list: those with one of the `texts`, given
    by their fingerprints, or with one of the stored spellings in `concepts`."""

    name: str
    texts: tuple[str, ...] | None = field(default=None, repr=False)
    concepts: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.name


Where = str | Sequence[str | Subset] | Mapping[str, object]


def _subsets(where: Where | None) -> list[Subset]:
    return [each for each in where if isinstance(each, Subset)] if isinstance(where, list | tuple) else []


def _within(selection: Selection, subsets: list[Subset]) -> Selection:
    if len(concepts := [each.concepts for each in subsets if each.concepts]) > 1:
        raise BadSelection("A selection takes one concept.")
    texts = (Words(each.name, (), texts=each.texts) for each in subsets if each.texts is not None)
    return selection._replace(clauses=(*selection.clauses, *texts), concepts=concepts[0] if concepts else ())


class Comparison(NamedTuple):
    """One condition on a field, such as likes>=10. An empty `value` stands for a missing one."""

    field: str
    sign: str
    value: str
    zone: str = "UTC"

    def __str__(self) -> str:
        return self.field + self.sign + self.value

    @property
    def is_by_order(self) -> bool:
        return self.sign not in ("=", "!=")

    def equal_spans(self) -> list[Span]:
        """The labels that equal the value, as a number and as a time. A day equals every time on it."""
        spans = []
        if (number := labels.as_number(self.value)) is not None:
            exact = key_span(self.field, labels.sort_key(self.value))
            spans.append(label_span(self.field, labels.number_key(number)) if self.is_by_order else exact)
        with suppress(ValueError):
            first, last = (f"{labels.TIME}{typed_time(self.value, self.zone, end)}" for end in (False, True))
            spans.append((key_span(self.field, first)[0], key_span(self.field, last)[1]))
        return spans

    def comparable_spans(self) -> list[Span]:
        """All labels that can be ordered against the value."""
        return [label_span(self.field, low[len(self.field) + 1]) for low, _ in self.equal_spans()]

    def match(self) -> Match:
        if not self.value:
            return Match((label_span(self.field),), self.sign == "!=")
        if not self.is_by_order:
            spans = {key_span(self.field, labels.sort_key(self.value)), *self.equal_spans()}
            return Match(tuple(sorted(spans)), self.sign == "=")
        return Match(
            tuple(
                {"<": (least, low), "<=": (least, high), ">": (high, most), ">=": (low, most)}[self.sign]
                for (low, high), (least, most) in zip(
                    self.equal_spans(), self.comparable_spans(), strict=True
                )
            )
        )


def _comparison(condition: object) -> Comparison:
    parts = _CONDITION.fullmatch((as_text(condition) or "").strip())
    if not parts or parts[3].startswith(("<", ">", "=")):
        raise BadSelection(
            f"Write a condition as FIELD=VALUE, with =, !=, <, <=, > or >=, not as {condition!r}; "
            "in a shell, quote it."
        )
    value = re.sub(r"""(?s)^(["'])(.*)\1$""", r"\2", parts[3])
    found = Comparison(field_key(parts[1]), parts[2].replace("==", "="), value)
    if found.is_by_order and not (value and found.equal_spans()):
        raise BadSelection(f"{found.sign} needs a number or a date such as 2024-01-31, not {value!r}.")
    return found


def comparisons(where: Where | None) -> list[Comparison]:
    """Parses the conditions on fields. A mapping stands for equalities."""
    if isinstance(where, Mapping):
        found = [
            Comparison(field_key(str(name)), "=", "" if is_ is None else str(is_))
            for name, is_ in where.items()
        ]
    else:
        several = where if isinstance(where, list | tuple | set) else [where] if where else []
        found = [_comparison(each) for each in several if not isinstance(each, Subset)]
    if len(found) > MOST_CONDITIONS:
        raise BadSelection(f"A selection takes at most {MOST_CONDITIONS} conditions.")
    return found


class Filters(TypedDict, total=False):
    """All of a selection but its hashtag and query. Of several authors or languages, a post needs one."""

    since: object
    until: object
    author: str | Sequence[str] | None
    language: str | Sequence[str] | None
    where: Where | None
    timezone: str | None


class QueryAndFilters(Filters, total=False):
    query: str | None


class HashtagAndFilters(Filters, total=False):
    hashtag: str | None


class Conditions(QueryAndFilters, HashtagAndFilters, total=False):
    """A selection as a user gives it, such as `{"hashtag": "flood", "where": "likes>=10"}`."""


def narrows(given: Conditions) -> bool:
    """Whether any condition is given but the time zone, which selects nothing."""
    return any(value not in (None, [], "") for name, value in given.items() if name != "timezone")


def listed(values: object) -> list[str]:
    """One value or several, as a list of texts. A post stands for its key."""
    if hasattr(values, "columns"):
        raise BadSelection('Give one column of a DataFrame, such as frame["id"].')
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    named = (value.key if isinstance(value, Post) else value for value in several)
    return [as_text(str(value)) or "" for value in named if value is not None]


def _hashtag(hashtag: str | None) -> str | None:
    key = hashtag_key(as_text(hashtag) or "").strip(_AROUND_A_HASHTAG) if hashtag is not None else None
    if key is not None and not 0 < len(key) <= LONGEST_HASHTAG:
        raise BadSelection(
            f"A hashtag has from 1 to {LONGEST_HASHTAG} characters; in a shell, quote it or leave out the #."
        )
    return key


def _zone(typed: object) -> str:
    name = str(typed or "").strip()
    try:
        return zone_name(name or os.environ.get("TKR_TIMEZONE", "").strip() or "UTC")
    except ValueError as error:
        raise BadSelection(f"Bad {'time zone' if name else 'TKR_TIMEZONE'}: {error}.") from error


def _period(since: object, until: object, zone: str) -> tuple[str | None, str | None]:
    try:
        start, end = typed_time(since, zone), typed_time(until, zone, last=True)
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
    """Parses and checks the conditions. It leaves authors, phrases and subsets to `resolve`.

    An `until` without a time of day includes that whole day, month or year.
    """
    if unknown := given.keys() - Conditions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if once := [name for name, value in given.items() if isinstance(value, Iterator)]:
        raise BadSelection(f"Give {once[0]} as a list; an iterator can be read only once.")
    query, authors = given.get("query"), listed(given.get("author"))
    try:
        clauses = parse_query(as_text(query) or "") if query is not None else ()
    except BrokenQuery as error:
        raise BadSelection(f"Cannot read the query: {error}.") from error
    codes = languages(given.get("language"))
    if max(len(authors), len(codes)) > MOST_CONDITIONS or not all(name.strip("@ ") for name in authors):
        raise BadSelection(f"Name up to {MOST_CONDITIONS} authors or languages, none of them empty.")
    matches = [each.match() for each in comparisons(given.get("where"))]
    matches += [by_account([LANGUAGE], codes)] if codes else []
    period = _period(given.get("since"), given.get("until"), zone := _zone(given.get("timezone")))
    return with_clauses(
        Selection(_hashtag(given.get("hashtag")), (), *period, tuple(matches), timezone=zone), clauses
    )


@dataclass(frozen=True)
class Described:
    """The conditions that a result came from, in one spelling. `since` and `until` are UTC."""

    hashtag: str | None
    query: str | None
    since: str | None
    until: str | None
    author: list[str]
    language: list[str]
    where: list[str]
    timezone: str = field(default="UTC", kw_only=True)

    @classmethod
    def from_conditions(cls, given: Conditions) -> Self:
        selection, where = (
            select(**given),
            [str(each) for each in (*comparisons(given.get("where")), *_subsets(given.get("where")))],
        )
        names = [name.lstrip("@") for name in listed(given.get("author"))], languages(given.get("language"))
        return cls(
            selection.hashtag,
            as_text(given.get("query")),
            selection.since,
            selection.until,
            *names,
            where,
            timezone=selection.timezone,
        )

    def in_words(self) -> str:
        """The conditions as a phrase, such as: #flood and "bridge" by ada since 2025-03-04T00:00:00Z."""
        query = self.query and (f"({self.query})" if re.search('["“”]', self.query) else f'"{self.query}"')
        held = [self.hashtag and f"#{self.hashtag}", query, *self.where]
        more = {
            "by": " or ".join(self.author),
            "in": " or ".join(self.language),
            "since": self.since and local_time(self.since, self.timezone),
            "until": self.until and local_time(self.until, self.timezone),
        }
        narrowed = [f"{word} {value}" for word, value in more.items() if value]
        return " ".join(
            [" and ".join(filter(None, held)) or ("posts" if narrowed else "all posts"), *narrowed]
        )


class UnknownField(BadSelection):
    """No post has the field. `near` lists those that the user may have meant."""

    def __init__(self, field: str, known: list[str]) -> None:
        self.near = list(
            dict.fromkeys(get_close_matches(field, known) + [n for n in known if field in n][:3])
        )
        if field in _OWN_OPTIONS:
            advice = f"Select by it with {_OWN_OPTIONS[field]}."
        elif self.near:
            advice = f"Did you mean {', '.join(self.near)}?"
        else:
            advice = f"There are: {', '.join(known[:30])}." if known else "The store's posts have no fields."
        super().__init__(f"No post has a field {field!r}. {advice}")


def require_field(store: Store, field: str, others: tuple[str, ...] = ()) -> None:
    """Raises UnknownField if no post has the field. It suggests the store's fields and the `others`."""
    if not store.has_label(Match((label_span(field),))):
        raise UnknownField(field, [*others, *store.field_names()])


def _warn_of_absent(store: Store, name: str, what: str, value: str) -> None:
    counted = labels.value_counts(store.count_labels(Selection(), label_span(name)))
    known = [str(each.value) for each in sorted(counted, key=lambda each: -each.posts)[:_MOST_CANDIDATES]]
    by_folded = {each.casefold(): each for each in known}
    near = [by_folded[each] for each in get_close_matches(value.casefold(), by_folded, cutoff=0.7)]
    near = near or [each for each in known if value.casefold() in each.casefold()][:3]
    advice = f" Did you mean {', '.join(near)}?" if near else f" The commonest: {', '.join(known[:5])}."
    note(f"No post has {what} {value!r}.{advice if known else ''}")


def _check_condition(store: Store, condition: Comparison) -> None:
    require_field(store, condition.field)
    if condition.is_by_order:
        unordered = Selection().with_labels(
            Match((label_span(condition.field),)), Match(tuple(condition.comparable_spans()), False)
        )
        if not store.has_label(Match(tuple(condition.comparable_spans()))):
            raise BadSelection(
                f"No value of {condition.field} can be compared with {condition.value}; use = or !=."
            )
        if store.has_label(_other_kinds(condition)):
            others = counted(store.size(unordered).posts, "post")
            note(f"{condition} leaves out {others} whose value is of another kind.")
    elif condition.value and not store.has_label(condition.match()._replace(wanted=True)):
        _warn_of_absent(store, condition.field, condition.field, condition.value)


def _other_kinds(condition: Comparison) -> Match:
    every = {label_span(condition.field, kind) for kind in labels.KINDS}
    return Match(tuple(every.difference(condition.comparable_spans())))


def _in_zone(store: Store, condition: Comparison, zone: str) -> Comparison:
    """The condition with its date in the zone, if the field's times state their own zones.

    A value that states none, such as a bare date, is compared as it is written.
    """
    try:
        ends = [typed_time(condition.value, "UTC", last) for last in (False, True)]
    except ValueError:
        return condition
    stating = set()
    for end in filter(None, ends) if zone != "UTC" and not names_own_zone(condition.value) else ():
        low, high = (
            key_span(condition.field, labels.TIME + shifted(end, by))[0]
            for by in (-_WIDEST_OFFSET, _WIDEST_OFFSET)
        )
        near = store.count_labels(Selection(), (low, high))
        stating |= {names_own_zone(labels.label_spelling(label)) for label, _ in near}
    if len(stating) > 1:
        raise BadSelection(
            f"Only some times in {condition.field} state their zone; give {condition} an offset."
        )
    if not any(stating):
        return condition
    _period(condition.value, condition.value, zone)
    return condition._replace(zone=zone)


def _warn_of_repeated_time(given: Conditions, zone: str) -> None:
    for name, which in (("since", "first"), ("until", "second")):
        clock = parse_time(typed := given.get(name))
        if clock and clock[11:19] != "00:00:00" and is_repeated(clock, zone) and not names_own_zone(typed):
            note(f"Clocks in {zone} show {clock[:16]} twice, and `{name}` is the {which}; an offset chooses.")


def resolve(store: Store, given: Conditions, is_topic: bool = False) -> Selection:
    """The selection that the conditions mean in this store. A query that `is_topic` is a broad search's.

    Raises UnknownField, and notes a value, an author or a language that no post has.
    """
    selection, authors = select(**given), listed(given.get("author"))
    where = [_in_zone(store, each, selection.timezone) for each in comparisons(given.get("where"))]
    selection = selection._replace(
        labels=(*(each.match() for each in where), *selection.labels[len(where) :])
    )
    _warn_of_repeated_time(given, selection.timezone)
    for condition in where:
        _check_condition(store, condition)
    equal = [each.field for each in set(where) if each.sign == "="]
    if len(equal) > len(set(equal)):
        note("A post must meet every condition, and a field has only one value.")
    for code in languages(given.get("language")):
        if not store.has_label(by_account([labels.LANGUAGE], [code])):
            _warn_of_absent(store, labels.LANGUAGE, "the language", code)
    if authors:
        names = {author: all_account_names(store, [author]) for author in authors}
        for author in authors:
            if not store.has_label(by_account(OWN_NAMES, names[author])):
                _warn_of_absent(store, labels.AUTHOR, "the author", author.lstrip("@"))
        selection = selection.with_labels(by_account(OWN_NAMES, set().union(*names.values())))
    if query := as_text(given.get("query")):
        for doubt in () if is_topic else doubts(store, query):
            note(doubt)
        clauses = parse_query(query)
        selection = with_clauses(selection, fitted(store, clauses, is_topic))
        selection = selection.with_labels(*retweets_left_out(clauses))
    return _within(selection, _subsets(given.get("where")))


def shifted(time: str, by: timedelta) -> str:
    """A stored time moved by `by`, but never out of the years 1 to 9999."""
    moment = datetime.fromisoformat(time).replace(tzinfo=None)
    return (moment + min(max(by, datetime.min - moment), datetime.max - moment)).isoformat()[:19] + "Z"


@dataclass(frozen=True)
class Sized:
    """The size of a selection.

    `texts` counts copies once. `undated` posts meet every other condition but have no time, so they are
    in no period. `notes` tell of a hashtag, author or value that no post has, and the like."""

    posts: int
    texts: int
    undated: int
    notes: list[str]


def note(text: str) -> None:
    """Tells the user that a selection may not be as meant: in `collected_notes`, or else in the log."""
    if (notes := _notes.get()) is None:
        _log.warning("%s", text)
    else:
        notes.append(text)


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """Gives a list that takes this thread's notes, in place of the log."""
    notes: list[str] = []
    before = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(before)


def keep_notes_out_of_the_log() -> None:
    """Stops logging notes. In a server's log they would show what its users look for."""
    _log.propagate = False
    _log.addHandler(logging.NullHandler())
