"""From the parts of a question about many posts to a selection, its description and its command."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import takewhile
from typing import Any

from tkr_search.answering.dates import named_dates
from tkr_search.answering.intent import EXCLUDING, Part, period_kind, with_alternatives
from tkr_search.indexing.stores import labels
from tkr_search.indexing.stores.labels import Match, by_account, label_span, value_counts
from tkr_search.indexing.stores.protocol import EVERYTHING, Selection, Store
from tkr_search.indexing.text.cleanup import fold
from tkr_search.indexing.text.language import language_codes
from tkr_search.indexing.text.segmentation import name_in_words
from tkr_search.indexing.text.spacy_rules import spacy_stop_words
from tkr_search.indexing.text.terms import query_terms, word_terms
from tkr_search.models.search_models import SearchModels
from tkr_search.selection import BadSelection, Conditions, Described, comparisons, listed, select
from tkr_search.wording import counted

_MOST_CATEGORIES = 60  # a field with more values holds names or free text, which a subject meets by chance
_LONGEST_VALUE = 5  # words
_LEAST_LIKENESS = 0.5
_MOST_WORDS = 20


@dataclass(frozen=True)
class Subject:
    """The posts that a question means. `unread` has its parts that no condition stands for."""

    conditions: Conditions
    unread: Sequence[Part] = ()
    sought: Sequence[str] = field(default=(), compare=False)  # the question's own clauses of the query
    valued: Sequence[str] = field(default=(), compare=False)  # the fields whose values are its subjects

    def narrowed(self, **more: Any) -> "Subject":
        return replace(self, conditions=self.conditions | more)  # type: ignore[arg-type]

    def where(self, condition: str) -> "Subject":
        given = self.conditions.get("where") or []
        earlier = list(given) if isinstance(given, list | tuple) else list(map(str, comparisons(given)))
        return self.narrowed(where=[*earlier, condition])

    def seeking(self, clause: str) -> "Subject":
        query = " ".join(filter(None, [self.conditions.get("query"), clause]))
        return replace(self.narrowed(query=query), sought=[*self.sought, clause])

    def in_words(self, posts: int) -> str:
        """Such as: 12 posts with airline=Petrel that hold the words (lost bag)."""
        own = Described.from_conditions(self.conditions)
        having = [*([f"#{own.hashtag}"] if own.hashtag else []), *own.where]
        others = replace(own, hashtag=None, query=None, where=[]).in_words().partition("posts")[2]
        held = f" that hold{'s' * (posts == 1)} the words [{own.query}]" if own.query else ""
        return f"{counted(posts, 'post')}{' with ' if having else ''}{' and '.join(having)}{others}{held}"

    def command(self, store: Store, *arguments: str) -> str:
        """The `tkr` command with those arguments, on these posts."""
        own = Described.from_conditions(self.conditions)
        options = {name: value for name, value in vars(own).items() if (name, value) != ("timezone", "UTC")}
        options["store"] = store.name
        words = [
            word
            for name, values in options.items()
            for value in listed(values)
            for word in ([f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value])
        ]
        return shlex.join(["tkr", *arguments, *words])


def _clause(part: Part) -> str:
    """A query for the part's words, in which none of them is an operator."""
    words = re.sub(r"""["“”„‟«»＂()]|(?<!\w)[-‐‑–—−－]+|['’]s\b""", " ", part.text).split()[:_MOST_WORDS]
    telling = [word for word in words if word.lower() not in spacy_stop_words("en") or word.isupper()]
    if part.is_quoted or not telling or {"OR", "AND", "NOT"} & {*words}:
        return f'"{" ".join(words)}"'
    return " ".join(telling)


def _is_a_date(part: Part) -> bool:
    """Whether it is only a day or a month with a figure in it. A year or "May" alone may be a name."""
    dates = named_dates(part.text) if re.search(r"\d", part.text) and not part.is_quoted else []
    return any(each.words == part.text and each.precision > 1 for each in dates)


def _is_valid(conditions: Conditions) -> bool:
    with suppress(BadSelection):
        return bool(select(**conditions))
    return False


def _as_one(clause: str) -> str:
    return clause if " " not in clause or clause.startswith('"') else f"({clause})"


@dataclass(frozen=True)
class SubjectFinder:
    """Finds what the parts of a question stand for in one store."""

    store: Store
    models: SearchModels

    def subject(self, within: Subject, parts: Sequence[Part]) -> Subject:
        """The posts `within` a selection that also meet these parts."""
        for group in with_alternatives(parts):
            narrower = self._with(within, *group)
            is_read = narrower and _is_valid(narrower.conditions)
            within = narrower if narrower and is_read else replace(within, unread=[*within.unread, *group])
        return within

    def either_value(self, parts: Sequence[Part]) -> list[Part]:
        """The first alternatives that are different values of one field, which no one selection holds."""
        for group in with_alternatives(parts):
            if len(group) > 1 and group[0].role in ("about", "label", "base"):
                values = {self._value(each.text) for each in group}
                fields = {each and comparisons(each)[0].field for each in values}
                if len(values) == len(group) and len(fields) == 1:
                    return group
        return []

    def with_other_values(self, parts: Sequence[Part]) -> Sequence[Part]:
        """Reads a field's name and values left out, as in "lines but Petrel", as conditions on that field."""
        for at, name in enumerate(parts):
            if name.role in ("about", "base") and (
                values := list(takewhile(partial(self._leaves_out_one, name), parts[at + 1 :]))
            ):
                unlike = (each._replace(role="unlike") for each in values)
                return [*parts[:at], *unlike, *parts[at + 1 + len(values) :]]
        return parts

    def _leaves_out_one(self, name: Part, value: Part) -> bool:
        """Whether the first part is a field's name, or how that ends, and the second leaves out its value."""
        if not (value.role in EXCLUDING and (condition := self._value(value.text))):
            return False
        own, terms = word_terms(name_in_words(comparisons(condition)[0].field)), word_terms(name.text)
        return own[-len(terms) :] == terms

    def _with(self, subject: Subject, part: Part, *alternatives: Part) -> Subject | None:
        if part.role in ("about", "side") and _is_a_date(part):
            part = part._replace(role="time")
        if part.role in ("about", "side") and not alternatives and self._is_only_an_author(part):
            part = part._replace(role="author")
        if part.role == "unlike":
            values = [self._value(each.text) for each in (part, *alternatives)]
            unlike = (each.replace("=", "!=", 1) for each in values if each)
            return reduce(Subject.where, unlike, subject) if all(values) else None
        if part.role in ("author", "language", "time"):
            find = {"author": self._authors, "language": self._languages, "time": self._period}[part.role]
            more = {} if alternatives else find(part.text)
            if more and not any(map(subject.conditions.get, more)):
                return subject.narrowed(**more)
        if part.role in ("label", "author", "language", "time", "other"):
            condition = None if alternatives else self._value(part.text)
            return subject.where(condition) if condition else None
        if not all(query_terms(each.text) for each in (part, *alternatives)):
            return None
        clauses = [_as_one(_clause(each)) for each in (part, *alternatives)]
        if part.role == "not":
            return subject.seeking(
                " ".join(f'-"{each}"' if each[0].isdigit() else f"-{each}" for each in clauses)
            )
        if alternatives:
            return subject.seeking(" OR ".join(clauses))
        if part.role == "words" or part.is_quoted:
            return subject.seeking(_clause(part))
        return self._about(subject, part)

    def _is_only_an_author(self, part: Part) -> bool:
        """Whether it is an account's name, and no post's words."""
        if part.is_quoted or not self.store.has_label(by_account([labels.AUTHOR], [part.text])):
            return False
        return not self.store.search(Selection(terms=query_terms(part.text)), 1)

    def _about(self, subject: Subject, part: Part) -> Subject | None:
        """A subject that is a field's value selects by that field, and any other by its words.

        Two values of one field may mean either or both, so a question's second is not read.
        """
        if condition := self._value(part.text):
            name = comparisons(condition)[0].field
            if name in subject.valued:
                return None
            if all(each.field != name for each in comparisons(subject.conditions.get("where"))):
                return replace(subject.where(condition), valued=[*subject.valued, name])
        return subject.seeking(_clause(part))

    def _value(self, text: str) -> str | None:
        """The condition on the commonest value that has just these words, in any inflection."""
        terms, found = word_terms(text), []
        for name in self.store.field_names() if 0 < len(terms) <= _LONGEST_VALUE else ():
            if word_terms(name_in_words(name)) == terms and self._has(name, labels.TRUTH):
                return f"{name}=true"
            alike = self._values(name, labels.TEXT + fold(text)[:3])
            same = [each for each in alike if word_terms(str(each.value).replace("_", " ")) == terms]
            if same and len(self._values(name)) <= _MOST_CATEGORIES:
                found += [(each.posts, f"{name}={each.value}") for each in same]
        return max(found)[1] if found else None

    def _has(self, name: str, opening: str) -> bool:
        return self.store.has_label(Match((label_span(name, opening),)))

    def _values(self, name: str, opening: str = "") -> list[labels.ValueCount]:
        return value_counts(self.store.count_labels(EVERYTHING, label_span(name, opening)))

    def _authors(self, text: str) -> dict[str, Any]:
        """The account of that name, or else the only one whose name ends with it."""
        name = labels.author_key("".join(text.split()))[1:]
        for spelling in (text, name):
            if self.store.has_label(by_account([labels.AUTHOR], [spelling])):
                return {"author": spelling}
        like = [each.value for each in self._values(labels.AUTHOR) if each.key.endswith(name)]
        return {"author": like[0]} if len(like) == 1 and not text.startswith("@") else {}

    def _languages(self, text: str) -> dict[str, Any]:
        codes = language_codes(text)
        return {"language": codes} if len(codes) == 1 and len(codes[0]) <= 3 else {}

    def _period(self, text: str) -> dict[str, Any]:
        """Its `since` and `until`. A date without a year takes the one nearest to the newest post."""
        newest = next((hit.post.created_at for hit in self.store.search(EVERYTHING, 1, order="newest")), None)
        dates = named_dates(text)
        kind = period_kind(text, [each.words for each in dates], self.models)
        if len(dates) != 1 + (kind == "between") or not all(each.bounds(newest) for each in dates):
            return {}
        last = dates[-1].spelled(newest)
        first = dates[0].spelled(last if kind == "between" else newest)
        periods = {
            "during": {"since": first, "until": last},
            "between": {"since": first, "until": last} if first <= last else {},
            "since": {"since": first},
            "until": {"until": last},
            "after": {"since": dates[0].spelled(newest, 1)},
            "before": {"until": dates[0].spelled(newest, -1)},
        }
        return periods.get(kind, {})

    def field(self, text: str, *, of_numbers: bool = False) -> str | None:
        """The field that the words name: the one that has them in its name, or else is nearest in meaning."""
        names = [
            name for name in self.store.field_names() if not of_numbers or self._has(name, labels.NUMBER)
        ]
        if not names:
            return None
        terms, spoken = set(word_terms(name_in_words(text))), list(map(name_in_words, names))
        asked, *vectors = self.models.embedder.embed([name_in_words(text), *spoken])
        likeness = {
            name: float(vector @ asked)
            + (len(terms.intersection(word_terms(words))) / (len(terms) or 1)) ** 2
            for name, words, vector in zip(names, spoken, vectors, strict=True)
        }
        best = max(names, key=likeness.__getitem__)
        return best if likeness[best] >= _LEAST_LIKENESS else None
