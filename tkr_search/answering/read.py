"""The third step: each reader proposes answers, and says in which post each of them stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from typing import Literal, Protocol

from tkr_search.answering.gather import Gathered, Source
from tkr_search.answering.results import ChatFault
from tkr_search.indexing.stores.protocol import Store
from tkr_search.indexing.text.cleanup import content_places, fold, without_accents
from tkr_search.knowledge.handles import name_behind_handle
from tkr_search.models.search_models import SearchModels
from tkr_search.reader.passage import make_passage
from tkr_search.reader.protocol import PostReader, Query, Reading
from tkr_search.reader.wording import say, wants_a_link

# The first reader's, from one post or from its topic's concepts; or the second reader's, from several posts
# together, from one alone, or from a post's thread alone, with leave to find none ("thread") and without
# ("reply"); or the chat model's.
Way = Literal["first", "concepts", "together", "alone", "thread", "reply", "chat"]
LEAST_ATTENTION = 0.15  # for a concept to stand as an answer
_MOST_RUNS_TRIED = 5


@dataclass(frozen=True, eq=False)
class Proposal:
    """An answer that a reader finds in a source. Without one, the reader finds that the posts do not say."""

    way: Way
    source: Source | None
    reading: Reading

    @property
    def weight(self) -> float:
        return (self.source.relevance if self.source else 0.0) * self.reading.answerable * self.reading.score


@dataclass(frozen=True)
class Opinion:
    """What a chat `model` makes of a question, and the `weight` of its word, from 0 to 1.

    With no proposals it finds that the posts do not say, and may have other words to `search` by. A `fault`
    tells why it has no weight.
    """

    proposals: Sequence[Proposal] = ()
    weight: float = 0.0
    model: str | None = None
    fault: ChatFault | None = None
    search: str = ""
    has_read_all: bool = True


class Reader(Protocol):
    def propose(self, questions: Sequence[Gathered]) -> list[list[Proposal]]:
        """Gives the proposals for each question, in order."""


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, without_accents(fold(text))))


@lru_cache(maxsize=256)
def _words(text: str) -> list[tuple[str, int, int]]:
    """The letters and offsets of each word of a post outside its links and retweet markers."""
    passage, readable = make_passage(text, True), set(content_places(text))
    return [
        (_letters(passage.text[start:end]), *passage.in_post(start, end))
        for start, end in passage.words
        if passage.places[start] in readable and not text.startswith("&amp;", passage.places[start] - 1)
    ]


def _runs(text: str, wanted: str) -> Iterator[tuple[int, int]]:
    """The offsets of each run of whole words that has these letters."""
    words = _words(text)
    for first, (opening, start, _) in enumerate(words):
        run = ""
        for letters, _, end in (
            words[first : first + len(wanted)] if opening and wanted.startswith(opening) else ()
        ):
            if not wanted.startswith(run := run + letters):
                break
            if run == wanted:
                yield start, end


def located(answer: str, source: Source, score: float, within: Reading | None = None) -> Reading | None:
    """The answer as the source words it, if its letters and digits are a run of whole words there, or
    `within` a part of it."""
    text = source.post.text
    first, last = (within.start or 0, within.end or 0) if within else (0, len(text))
    runs = (run for run in _runs(text, _letters(answer)) if first <= run[0] and run[1] <= last)
    for start, end in islice(runs, _MOST_RUNS_TRIED):
        said, start, end = say(text, make_passage(text, True).tags, start, end)
        if _figures(said) == _figures(answer):  # "5" is not borne out by "5,000", nor "75" by "7.5"
            return Reading(said, score, start, end, 1.0)
    return None


def quoted(words: str, source: Source) -> Reading | None:
    """The place of a quotation in its source. Links, retweet markers, case and punctuation may differ."""
    wanted = _letters("".join(words[at] for at in content_places(words)))
    place = next(_runs(source.post.text, wanted), None)
    return place and Reading(words, 1.0, *place, 1.0)


def _figures(text: str) -> list[str]:
    return re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", text))


def mentions(answer: str, sources: Sequence[Source], way: Way, score: float) -> list[Proposal]:
    """A proposal for each source that holds the answer. One that no source holds is dropped."""
    return [Proposal(way, each, reading) for each in sources if (reading := located(answer, each, score))]


def attended(own: Proposal) -> list[tuple[str, float]]:
    """The concepts of a post's topic, each with the reader's belief that it answers, if one does."""
    concepts = own.source.knowledge.concepts if own.source else ()
    return [(name, share) for (name, _), share in zip(concepts, own.reading.attention, strict=False)]


def concept_proposals(own: Proposal, others: Sequence[Source]) -> Iterator[Proposal]:
    """The concepts that the reader chose for a question about a post, where other posts name them."""
    for concept, share in attended(own):
        if share >= LEAST_ATTENTION:
            yield from mentions(concept, others, "concepts", share)


def places_read(question: str, source: Source) -> Sequence[int]:
    """Links only cost time. A found post also loses "RT @name:", so that the account is never the answer."""
    text, is_own = source.post.text, source.origin == "post"
    places = [] if is_own and wants_a_link(question) else content_places(text, keep_markers=is_own)
    return places or range(len(text))


def _placed(reading: Reading, places: Sequence[int]) -> Reading:
    if reading.start is None or not reading.end:
        return reading
    return reading._replace(start=places[reading.start], end=places[reading.end - 1] + 1)


@dataclass(frozen=True)
class SpanReader:
    """Puts the question to each post in turn, with its concepts. The `store` tells whose a handle is."""

    model: PostReader
    store: Store | None

    def propose(self, questions: Sequence[Gathered]) -> list[list[Proposal]]:
        groups = [() if each.route.kind == "yes_no" else each.sources for each in questions]
        pairs = [
            (each.question, source) for each, group in zip(questions, groups, strict=True) for source in group
        ]
        places = [places_read(*pair) for pair in pairs]
        queries = [
            Query(question, "".join(source.post.text[place] for place in own), source.knowledge.concepts)
            for (question, source), own in zip(pairs, places, strict=True)
        ]
        name_of = lru_cache(partial(name_behind_handle, self.store)) if self.store else None
        readings = map(_placed, self.model.read(queries, name_of), places)
        return [[Proposal("first", source, next(readings)) for source in group] for group in groups]


def stance(way: Way, source: Source, yes: float, no: float) -> Proposal:
    """The yes or no of a whole post, from the probabilities of both."""
    said = "yes" if yes > no else "no"
    return Proposal(
        way, source, Reading(said, max(yes, no) / (yes + no), 0, len(source.post.text), min(1, yes + no))
    )


@dataclass(frozen=True)
class StanceReader:
    """Answers yes or no where there is no second reader, by whether each post entails what is asked."""

    models: SearchModels

    def propose(self, questions: Sequence[Gathered]) -> list[list[Proposal]]:
        return [self._stances(each) if each.route.kind == "yes_no" else [] for each in questions]

    def _stances(self, asked: Gathered) -> list[Proposal]:
        # Without its opening verb, a question reads almost as a statement.
        statement = asked.question.split(maxsplit=1)[-1].rstrip("? ") + "."
        stances = self.models.entailment.stances([(each.words, statement) for each in asked.sources])
        return [stance("first", source, *each) for source, each in zip(asked.sources, stances, strict=True)]
