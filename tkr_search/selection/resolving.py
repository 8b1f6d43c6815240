"""A selection's meaning in one store, with a word where it is probably not what the user meant."""

import logging
import re
from difflib import get_close_matches

from tkr_search.indexing.files.values import as_text
from tkr_search.indexing.stores import labels
from tkr_search.indexing.stores.accounts import OWN_NAMES, all_account_names
from tkr_search.indexing.stores.labels import Match, by_account, label_span
from tkr_search.indexing.stores.protocol import EITHER, Selection, Store
from tkr_search.indexing.text.terms import other_terms
from tkr_search.selection.conditions import Conditions, languages, listed, select
from tkr_search.selection.where import BadSelection, Comparison, comparisons
from tkr_search.wording import counted

_OWN_OPTIONS = {"author": "--author", "language": "--language", "lang": "--language", "hashtag": "--hashtag"}
_OWN_OPTIONS |= {"created_at": "--since and --until", "text": "--query"}
_OPERATORS = {
    r"(?<!\S)-[^\W\d]": "-word does not leave a word out",
    r"(?i)(?<!\S)from:": "from: does not select an author; --author does",
    r"(?i)(?<!\S)(?:to|lang|since|until|is|has|filter):\S": "name:value is no filter; see --help for those",
    r'["“”]': "quotes do not make a phrase",
    r"\s(?:OR|NOT)\s": "OR and NOT are only words",
}
_MOST_CANDIDATES = 20_000
_log = logging.getLogger("tkr.hashtags")  # like a mistyped hashtag, these tell what is being looked into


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
    """`others` are names that would also have done."""
    if not store.has_label(Match((label_span(field),))):
        raise UnknownField(field, [*others, *store.field_names()])


def _warn_of_absent(store: Store, name: str, what: str, value: str) -> None:
    counted = labels.value_counts(store.count_labels(Selection(), label_span(name)))
    known = [str(each.value) for each in sorted(counted, key=lambda each: -each.posts)[:_MOST_CANDIDATES]]
    by_folded = {each.casefold(): each for each in known}
    near = [by_folded[each] for each in get_close_matches(value.casefold(), by_folded, cutoff=0.7)]
    near = near or [each for each in known if value.casefold() in each.casefold()][:3]
    advice = f" Did you mean {', '.join(near)}?" if near else f" The commonest: {', '.join(known[:5])}."
    _log.warning("No post has %s %r.%s", what, value, advice if known else "")


def _check(store: Store, condition: Comparison) -> None:
    require_field(store, condition.field)
    if condition.is_by_order:
        unordered = Selection().with_labels(
            Match((label_span(condition.field),)), Match(tuple(condition.kinds()), False)
        )
        if not store.has_label(Match(tuple(condition.kinds()))):
            raise BadSelection(
                f"No value of {condition.field} can be compared with {condition.value}; use = or !=."
            )
        if store.has_label(_other_kinds(condition)):
            others = counted(store.size(unordered).posts, "post")
            _log.warning("%s leaves out %s whose value is of another kind.", condition, others)
    elif condition.value and not store.has_label(condition.match()._replace(wanted=True)):
        _warn_of_absent(store, condition.field, condition.field, condition.value)


def _other_kinds(condition: Comparison) -> Match:
    every = {label_span(condition.field, kind) for kind in labels.KINDS}
    return Match(tuple(every.difference(condition.kinds())))


def _warn_of_operators(query: str) -> None:
    if found := [advice for pattern, advice in _OPERATORS.items() if re.search(pattern, query)]:
        _log.warning("A search has no operators, and needs every word: %s.", "; ".join(found))


def _terms(store: Store, query: str, terms: tuple[str, ...]) -> tuple[str, ...]:
    _warn_of_operators(query)
    others = other_terms(query)
    sought = list({other for term in terms for other in others.get(term, ())} - {*terms})
    held = {term for term, texts in zip(sought, store.term_counts(sought), strict=True) if texts}
    return tuple(
        EITHER.join([term, *(each for each in others.get(term, ()) if each in held)]) for term in terms
    )


def resolve(store: Store, given: Conditions) -> Selection:
    """Raises UnknownField, and logs a warning for a value, an author or a language that no post has."""
    selection, authors = select(**given), listed(given.get("author"))
    where = comparisons(given.get("where"))
    for condition in where:
        _check(store, condition)
    equal = [each.field for each in set(where) if each.sign == "="]
    if len(equal) > len(set(equal)):
        _log.warning("A post must meet every condition, and a field has only one value.")
    for code in languages(given.get("language")):
        if not store.has_label(by_account([labels.LANGUAGE], [code])):
            _warn_of_absent(store, labels.LANGUAGE, "the language", code)
    if authors:
        names = {author: all_account_names(store, [author]) for author in authors}
        for author in (
            author for author in authors if not store.has_label(by_account(OWN_NAMES, names[author]))
        ):
            _warn_of_absent(store, labels.AUTHOR, "the author", author.lstrip("@"))
        selection = selection.with_labels(by_account(OWN_NAMES, set().union(*names.values())))
    query = as_text(given.get("query"))
    return selection._replace(terms=_terms(store, query, selection.terms)) if query else selection
