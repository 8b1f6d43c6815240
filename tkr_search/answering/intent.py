"""Whether a question is about many posts and, if so, what each of its words asks for.

Logistic models tell that. `python -m scripts.fit_router` fits them to scripts/answer_data/intents.tsv, and
the README there explains each class and role.
"""

import math
import re
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy

from tkr_search.answering.linear import classifier, saved, wording_features
from tkr_search.concepts.counts import TIMES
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
_ALIKE_ROLES = (("words", "about", "label", "base"), EXCLUDING)
_ALIKE_ROLES_IN_A_SHARE = (("words", "about", "label"), EXCLUDING)
_ALIKE_SIDES = (TIMES, ("none", "field", "hashtag", "mention", "domain"))
_ALIKE_WANTS = (("number", "each", "most"),)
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
    number, a share, the most and so on. `chance` is the probability that the question was read rightly."""

    scope: str
    by: str
    wants: str
    parts: Sequence[Part]
    chance: float = 1.0

    def having(self, *roles: str) -> list[Part]:
        """The parts with those roles, and their alternatives."""
        groups = with_alternatives(self.parts)
        return [each for group in groups if group[0].role in roles for each in group]


def with_alternatives(parts: Sequence[Part]) -> list[list[Part]]:
    """Each part, in a list with the alternatives that follow it."""
    groups: list[list[Part]] = []
    for part in parts:
        if part.role == "or" and groups:
            groups[-1].append(part)
        else:
            groups.append([part])
    return groups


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


def word_vectors(sentences: Sequence[Sequence[str]], models: SearchModels) -> list[numpy.ndarray]:
    """For each sentence, a row for each word: what it means alone, and what it does there."""
    words = list(dict.fromkeys(word for each in sentences for word in each))
    alone = dict(zip(words, models.embedder.embed(words), strict=True))
    return [
        numpy.hstack([[alone[word] for word in each], in_context])
        for each, in_context in zip(sentences, models.entailment.in_context(sentences), strict=True)
    ]


def _is_telling(word: str) -> bool:
    return word[-1].isalnum() and word.replace("’", "'") not in spacy_stop_words("en")


def _roles(words: Sequence[str], models: SearchModels, asks: Sequence[str]) -> tuple[list[str], float]:
    """The likeliest sequence of roles, by Viterbi's algorithm, and the chance that no telling word's role is
    so wrong that other posts are selected."""
    best: dict[str, tuple[float, list[str]]] = {NO_ROLE: (1.0, [])}
    model, beliefs = classifier(FILE, "role"), [{NO_ROLE: 1.0}]
    for at, vector in enumerate(word_vectors([words], models)[0]):
        idle = saved(FILE)["idle"].get(fold(words[at]), 0)
        after = {last: model.chances(word_features(words, at, last, idle, asks), vector) for last in best}
        best = {
            role: max((so_far * after[last][role], [*roles, role]) for last, (so_far, roles) in best.items())
            for role in model.classes
        }
        beliefs.append({role: sum(beliefs[-1][last] * after[last][role] for last in after) for role in best})
    _, roles = max(best.values())
    alike = _ALIKE_ROLES_IN_A_SHARE if "share" in asks else _ALIKE_ROLES
    return roles, math.prod(
        _chance_of(roles[at], beliefs[at + 1], alike)
        for at, word in enumerate(words)
        if _is_telling(fold(word)) or (at and word[0].isupper())  # "May" and "US" are no stop words
    )


def _chance_of(choice: str, chances: Mapping[str, float], alike: Sequence[Sequence[str]]) -> float:
    """The chance of the choice, or of one that comes to much the same."""
    return sum(chances.get(each, 0) for each in next((some for some in alike if choice in some), [choice]))


def _with_unread_words(words: Sequence[str], roles: list[str], by: str) -> list[str]:
    """The roles of a count's words. One that must not be passed over becomes a condition that is not read.

    That is a word that was learned to negate, if nothing is left out; and, if all posts would be counted as
    one, a word that no such question was seen with.
    """
    learned, is_total = saved(FILE), by == "none" and set(roles) == {NO_ROLE}
    negating = () if set(EXCLUDING).intersection(roles) else learned["negating"]

    def is_unread(word: str) -> bool:
        return word in negating or (is_total and _is_telling(word) and word not in learned["of_totals"])

    return [
        "other" if role == NO_ROLE and is_unread(fold(word)) else role
        for word, role in zip(words, roles, strict=True)
    ]


def _parts(question: str, models: SearchModels, *asks: str) -> tuple[list[Part], float]:
    tokens = list(TOKEN.finditer(question))
    words = [each[0] for each in tokens[:_MOST_TOKENS]]
    roles, chance = _roles(words, models, asks)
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
    return parts, chance


def intent(question: str, models: SearchModels) -> Intent | None:
    """What a question asks of many posts. None if one post could answer it."""
    features, [vector] = wording_features(question), models.embedder.embed([question])
    scopes = classifier(FILE, "scope").chances(features, vector)
    if scopes.pop("fact") >= _LEAST_CHANCE_OF_A_FACT:
        return None
    if next(iter(scopes)) == "views":
        return Intent("views", NO_ROLE, NO_ROLE, *_parts(question, models, "views", NO_ROLE, NO_ROLE))
    groupings, wishes = (classifier(FILE, name).chances(features, vector) for name in ("by", "wants"))
    by, wants = next(iter(groupings)), next(iter(wishes))
    parts, chance = _parts(question, models, "counts", by, wants)
    alike = _ALIKE_SIDES if any(each.role == "side" for each in parts) else ()
    chance *= _chance_of(by, groupings, alike) * _chance_of(wants, wishes, _ALIKE_WANTS)
    return Intent("counts", by, wants, parts, chance)


def period_kind(words: str, dates: Sequence[str], models: SearchModels) -> str:
    """How a condition on time stands to its dates: during, since, after, until, before, between or other."""
    for date in dates:
        words = words.replace(date, "DATE", 1)
    return classifier(FILE, "period").choose(wording_features(words), *models.embedder.embed([words]))
