"""Whether a question is about many posts and, if so, what each of its words asks for.

Logistic models tell that. `python -m scripts.fit_router` fits them to scripts/answer_data/intents.tsv, and
the README there explains each class and role.
"""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from tkr_search.answering.linear import classifier, saved, wording_features
from tkr_search.indexing.text.cleanup import fold
from tkr_search.indexing.text.spacy_rules import spacy_stop_words
from tkr_search.models.saved import SHIPPED
from tkr_search.models.search_models import SearchModels

FILE = SHIPPED / "intent.json.gz"
NO_ROLE = "-"
SUBJECTS = ("words", "about", "or", "not")
EXCLUDING = ("not", "unlike")
CONDITIONS = (*SUBJECTS, "label", "unlike", "base", "author", "language", "time", "other")
TOKEN = re.compile(r"(?<=\w)['’]s\b|[#@$]?\w+(?:(?:[-&./:@]|['’](?!s\b))\w+)*|[^\w\s]")
_QUOTES = "\"'“”‘’"
_QUOTED = re.compile('["“][^"“”]+["”]')
_PUNCTUATION = frozenset(string.punctuation + _QUOTES)
_MOST_TOKENS = 80
# To take a count for a fact gives a confident wrong number, while the other mistake is plain to see.
_LEAST_CHANCE_OF_A_FACT = 0.6


class Part(NamedTuple):
    """A run of a question's words that have one `role`, such as "about" or "author"."""

    role: str
    text: str
    is_quoted: bool = False


@dataclass(frozen=True)
class Intent:
    """`scope` is "counts" or "views". A count is grouped `by` something, and `wants` a
    number, a share, the most and so on."""

    scope: str
    by: str
    wants: str
    parts: Sequence[Part]

    def having(self, *roles: str) -> list[Part]:
        return [each for each in self.parts if each.role in roles]


def _shape(word: str) -> str:
    return re.sub(
        r"(.)\1+", r"\1", re.sub(r"[^\W\dA-Z_]", "x", re.sub(r"[A-Z]", "X", re.sub(r"\d", "0", word)))
    )


def word_features(words: Sequence[str], at: int, last_role: str, idle: int, asks: Sequence[str]) -> list[str]:
    """The word, its neighbours, their shapes, the role before it, and what the whole question `asks`.

    The word was `idle`, without a role, in so many other questions. One that never was is likely a subject.
    """
    scope, by, wants = asks
    plain = ["<", "<", "<", *(re.sub(r"\d", "0", fold(word)) for word in words), ">", ">"]
    third, second, before, word, after, next_after = plain[at : at + 6]
    shape = _shape(words[at]) + "<" * (not at)
    sort = "stop" if word in spacy_stop_words("en") else shape
    around = {
        "word": word,
        "ending": word[-3:],
        "shape": shape,
        "before": before,
        "second": second,
        "third": third,
        "after": after,
        "next": next_after,
        "two before": f"{second} {before}",
        "two after": f"{after} {next_after}",
        "with before": f"{before} {word}",
        "with after": f"{word} {after}",
        "sort before": f"{before} {sort}",
        "sort after": f"{sort} {after}",
        "idle": idle.bit_length(),
        "idle role": f"{idle.bit_length()} {last_role}",
        "role": last_role,
        "role sort": f"{last_role} {sort}",
        "role word": f"{last_role} {word}",
        "role before": f"{last_role} {before}",
        "asks": f"{scope} {by} {wants} {sort}",
        "scope word": f"{scope} {word}",
        "by word": f"{by} {word}",
        "by before": f"{by} {before}",
        "wants before": f"{wants} {before}",
        "wants after": f"{wants} {after}",
    }
    earlier = (f"earlier={each}" for each in plain[3 : at + 3])
    later = (f"later={each}" for each in plain[at + 4 : -2])
    return sorted({*(f"{name}={value}" for name, value in around.items()), *earlier, *later})


def _roles(words: Sequence[str], models: SearchModels, asks: Sequence[str]) -> list[str]:
    """The likeliest sequence of roles, by Viterbi's algorithm."""
    best: dict[str, tuple[float, list[str]]] = {NO_ROLE: (1.0, [])}
    model = classifier(FILE, "role")
    for at, vector in enumerate(models.embedder.embed(words)):
        idle = saved(FILE)["idle"].get(fold(words[at]), 0)
        paths = [
            (so_far * chance, [*roles, role])
            for last, (so_far, roles) in best.items()
            for role, chance in model.chances(word_features(words, at, last, idle, asks), vector).items()
        ]
        best = {roles[-1]: (chance, roles) for chance, roles in sorted(paths)}
    return max(best.values())[1]


def _with_unread_words(words: Sequence[str], roles: list[str], by: str) -> list[str]:
    """The roles of a count's words. One that must not be passed over becomes a condition that is not read.

    That is a word that was learned to negate, if nothing is left out; and, if all posts would be counted as
    one, a word that no such question was seen with.
    """
    learned, is_total = saved(FILE), by == "none" and set(roles) == {NO_ROLE}
    negating = () if set(EXCLUDING).intersection(roles) else learned["negating"]

    def is_unread(word: str) -> bool:
        is_telling = word.isalnum() and word not in spacy_stop_words("en")
        return word in negating or (is_total and is_telling and word not in learned["of_totals"])

    return [
        "other" if role == NO_ROLE and is_unread(fold(word)) else role
        for word, role in zip(words, roles, strict=True)
    ]


def _parts(question: str, models: SearchModels, *asks: str) -> list[Part]:
    tokens = list(TOKEN.finditer(question))
    words = [each[0] for each in tokens[:_MOST_TOKENS]]
    roles = _roles(words, models, asks)
    scope, by, _ = asks
    roles = _with_unread_words(words, roles, by) if scope == "counts" else roles
    roles += ["other"] * len(tokens[_MOST_TOKENS:])
    for quoted in _QUOTED.finditer(question):  # what stands in quotation marks is one part
        inside = [at for at, each in enumerate(tokens) if quoted.start() < each.start() < quoted.end() - 1]
        role = next((roles[at] for at in inside if roles[at] != NO_ROLE), "words")
        for at in inside:
            roles[at] = role
    parts = []
    for role, run in groupby(zip(roles, tokens, strict=True), key=lambda pair: pair[0]):
        if role != NO_ROLE and (own := [token for _, token in run if token[0] not in _PUNCTUATION]):
            start, end = own[0].start(), own[-1].end()
            marks = question[start - 1 : start] + question[end : end + 1]
            parts.append(Part(role, question[start:end], len(marks) == 2 and not marks.strip(_QUOTES)))
    return parts


def intent(question: str, models: SearchModels) -> Intent | None:
    """What a question asks of many posts. None if one post could answer it."""
    features, [vector] = wording_features(question), models.embedder.embed([question])
    scopes = classifier(FILE, "scope").chances(features, vector)
    if scopes.pop("fact") >= _LEAST_CHANCE_OF_A_FACT:
        return None
    scope = next(iter(scopes))
    by, wants = (
        classifier(FILE, name).choose(features, vector) if scope == "counts" else NO_ROLE
        for name in ("by", "wants")
    )
    return Intent(scope, by, wants, _parts(question, models, scope, by, wants))


def period_kind(words: str, dates: Sequence[str], models: SearchModels) -> str:
    """How a condition on time stands to its dates: during, since, after, until, before, between or other."""
    for date in dates:
        words = words.replace(date, "DATE", 1)
    return classifier(FILE, "period").choose(wording_features(words), *models.embedder.embed([words]))
