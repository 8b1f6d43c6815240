"""Posts put to the reader, and what each says in answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from tkr_search.answering.intent import Intent, as_statement
from tkr_search.answering.results import Evidence
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.protocol import Hit, Store
from tkr_search.indexing.text.cleanup import clean, content_places
from tkr_search.indexing.text.statements import plain_words
from tkr_search.indexing.text.stop_words import stop_words
from tkr_search.indexing.text.terms import word_terms
from tkr_search.knowledge.handles import name_behind_handle
from tkr_search.knowledge.results import Knowledge
from tkr_search.models.search_models import SearchModels
from tkr_search.reader.protocol import Query, Reader, Reading
from tkr_search.reader.wording import in_words

_ASKS_FOR_A_LINK = re.compile(r"\b(?:links?|urls?|(?:web ?)?sites?|address|online)\b", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_IF_UNRELATED = 0.01


@dataclass(frozen=True)
class Witness:
    """A question and a post: one that a search found as `hit`, or else the question's own tweet.

    Once it is read it has a `reading`, and once that is weighed a `weight` from 0 to 1.
    """

    question: str
    intent: Intent
    post: Post
    knowledge: Knowledge = field(default_factory=Knowledge)
    hit: Hit | None = None
    reading: Reading = field(default_factory=Reading)
    weight: float = 0.0

    @property
    def relevance(self) -> float:
        return self.hit.score if self.hit else 1.0

    def evidence(self) -> Evidence:
        post, reading = self.post, self.reading
        return Evidence(
            *(post.id or None, post.text, post.author, post.created_at),
            *(reading.start, reading.end, round(self.weight, 4)),
            topics=self.knowledge.topics,
            concepts=[concept for concept, _ in self.knowledge.concepts],
            attention=[round(share, 4) for share in reading.attention],
            answer=reading.answer,
        )


def _places_read(witness: Witness) -> Sequence[int]:
    """Links only cost time. A found post also loses "RT @name:", so that the account is never the answer."""
    text = witness.post.text
    if _ASKS_FOR_A_LINK.search(witness.question) and not witness.hit:
        return range(len(text))
    return content_places(text, keep_markers=not witness.hit) or range(len(text))


def _placed(reading: Reading, places: Sequence[int]) -> Reading:
    if reading.start is None or not reading.end:
        return reading
    return reading._replace(start=places[reading.start], end=places[reading.end - 1] + 1)


def _statement_for(witness: Witness) -> str:
    """A found post seldom spells out its date, so the question's stays only if the post names a year."""
    keeps_dates = not witness.hit or _YEAR.search(witness.post.text)
    return as_statement(witness.question if keeps_dates and witness.intent.period else witness.intent.subject)


def _is_about(text: str, statement: str) -> bool:
    """The model calls any unrelated text a contradiction, so one must hold half of the statement's words."""
    telling = [word for word in plain_words(statement) if word not in stop_words("en")]
    wanted = set(word_terms(" ".join(telling)))
    return 2 * len(wanted.intersection(word_terms(text))) >= len(wanted)


@dataclass(frozen=True)
class WitnessReader:
    """The `store` tells whose handle an answer is."""

    reader: Reader
    models: SearchModels
    store: Store | None

    def read(self, groups: Sequence[Sequence[Witness]]) -> list[list[Witness]]:
        """The same witnesses with their readings. A group is those of one question."""
        spans = iter(self._spans([each for group in groups for each in group if not each.intent.yes_or_no]))
        return [
            self._stances(group) if group and group[0].intent.yes_or_no else [next(spans) for _ in group]
            for group in groups
        ]

    def _spans(self, witnesses: Sequence[Witness]) -> list[Witness]:
        places = list(map(_places_read, witnesses))
        queries = [
            Query(each.question, "".join(each.post.text[place] for place in own), each.knowledge.concepts)
            for each, own in zip(witnesses, places, strict=True)
        ]
        name_of = lru_cache(partial(name_behind_handle, self.store)) if self.store else None
        readings = map(_placed, self.reader.read(queries, name_of), places)
        return [replace(each, reading=reading) for each, reading in zip(witnesses, readings, strict=True)]

    def _stances(self, witnesses: Sequence[Witness]) -> list[Witness]:
        """Each says yes if its post bears out the question as a statement, and no if it contradicts it."""
        pairs = [(in_words(clean(each.post.text)), _statement_for(each)) for each in witnesses]
        read = []
        for each, pair, (yes, no) in zip(
            witnesses, pairs, self.models.entailment.stances(pairs), strict=True
        ):
            says = min(1, yes + no) * (1 if yes > no or _is_about(*pair) else _IF_UNRELATED)
            reading = Reading(
                "yes" if yes > no else "no", max(yes, no) / (yes + no), 0, len(each.post.text), says
            )
            read.append(replace(each, reading=reading))
        return read
