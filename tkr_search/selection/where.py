"""Conditions on fields, such as `airline=United` and `likes>=10`."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files.values import as_text
from tkr_search.indexing.post import field_key
from tkr_search.indexing.stores import labels
from tkr_search.indexing.stores.labels import Match, Span, label_span, span_of_key
from tkr_search.indexing.times import parse_end, parse_time

Where = str | Sequence[str] | Mapping[str, object]
MOST_CONDITIONS = 50
_CONDITION = re.compile(r"([^=<>]*?[^=<>!\s])\s*(!=|<=|>=|==?|<|>)\s*(.*)", re.DOTALL)


class BadSelection(TkrError):
    """A hashtag, query, period or condition that no store could take."""


class Comparison(NamedTuple):
    """An empty `value` stands for a missing one."""

    field: str
    sign: str
    value: str

    def __str__(self) -> str:
        return "".join(self)

    @property
    def is_by_order(self) -> bool:
        return self.sign not in ("=", "!=")

    def equal_spans(self) -> list[Span]:
        """The labels that equal the value, as a number and as a time. A day equals every time on it."""
        spans = []
        if (number := labels.as_number(self.value)) is not None:
            exact = span_of_key(self.field, labels.sort_key(self.value))
            spans.append(label_span(self.field, labels.number_key(number)) if self.is_by_order else exact)
        with suppress(ValueError):
            first, last = (f"{labels.TIME}{end(self.value)}" for end in (parse_time, parse_end))
            spans.append((span_of_key(self.field, first)[0], span_of_key(self.field, last)[1]))
        return spans

    def kinds(self) -> list[Span]:
        """All labels that can be ordered against the value."""
        return [label_span(self.field, low[len(self.field) + 1]) for low, _ in self.equal_spans()]

    def match(self) -> Match:
        if not self.value:
            return Match((label_span(self.field),), self.sign == "!=")
        if not self.is_by_order:
            spans = {span_of_key(self.field, labels.sort_key(self.value)), *self.equal_spans()}
            return Match(tuple(sorted(spans)), self.sign == "=")
        return Match(
            tuple(
                {"<": (least, low), "<=": (least, high), ">": (high, most), ">=": (low, most)}[self.sign]
                for (low, high), (least, most) in zip(self.equal_spans(), self.kinds(), strict=True)
            )
        )


def _comparison(condition: object) -> Comparison:
    if not (parts := _CONDITION.fullmatch((as_text(condition) or "").strip())) or parts[3][:1] in tuple(
        "<>="
    ):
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
    """A mapping stands for equalities."""
    if isinstance(where, Mapping):
        found = [
            Comparison(field_key(str(name)), "=", "" if is_ is None else str(is_))
            for name, is_ in where.items()
        ]
    else:
        found = list(
            map(_comparison, where if isinstance(where, list | tuple | set) else [where] if where else [])
        )
    if len(found) > MOST_CONDITIONS:
        raise BadSelection(f"A selection takes at most {MOST_CONDITIONS} conditions.")
    return found
