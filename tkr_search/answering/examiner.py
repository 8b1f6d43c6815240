"""Takes questions through the four steps: route, gather, read and judge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tkr_search.answering import POSTS_READ, SECOND_READER
from tkr_search.answering.answers import answers
from tkr_search.answering.findings import Findings
from tkr_search.answering.gather import Gathered, Gatherer, Source
from tkr_search.answering.judge import Judge, shipped_judge
from tkr_search.answering.questions import Question
from tkr_search.answering.read import (
    LEAST_ATTENTION,
    Proposal,
    Reader,
    SpanReader,
    StanceReader,
    attended,
    concept_proposals,
)
from tkr_search.answering.results import SourcedAnswer
from tkr_search.answering.route import routes
from tkr_search.answering.second_reader import SecondReader
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.protocol import EVERYTHING, Store
from tkr_search.knowledge.results import Knowledge
from tkr_search.models.runtime import Runtime
from tkr_search.models.search_models import SearchModels
from tkr_search.reader.loading import load_reader
from tkr_search.reader.protocol import PostReader

if TYPE_CHECKING:
    from tkr_search.answering.chat_reader import ChatReader

_POSTS_FOR_CHAT = 20
_CONCEPTS_SHOWN = 8  # beside the answers of a reader that reads none


@dataclass(frozen=True)
class Examiner:
    """The `readers` take one post at a time, the first of them with the model `reader`. Without a `gatherer`
    there is no store."""

    models: SearchModels
    gatherer: Gatherer | None
    readers: Sequence[Reader]
    second: SecondReader | None
    judge: Judge
    reader: PostReader
    chat: "ChatReader | None" = None

    def load(self) -> None:
        """Loads the models that would otherwise wait for a question."""
        _ = self.models.embedder, self.second.writer if self.second else self.models.entailment
        if self.gatherer:
            _ = self.models.cross_encoder, self.models.entailment
            self.gatherer.knowledge.load()

    def gather(self, questions: Sequence[Question], known: dict[str, Knowledge]) -> list[Gathered]:
        """For each question its own post, or those that a search finds. `known` remembers posts' topics."""
        gathered = []
        for asked, route in zip(
            questions, routes([each.question for each in questions], self.models), strict=True
        ):
            if asked.tweet:
                own = Source(asked.post or Post("", asked.tweet), "post")
                gathered.append(Gathered(asked.question, route, [own]))
            elif self.gatherer and not (asked.error or asked.intent):
                gathered.append(
                    self.gatherer.from_search(asked.question, route, asked.selection or EVERYTHING)
                )
            else:
                gathered.append(Gathered(asked.question, route))
        return self.gatherer.with_knowledge(gathered, known) if self.gatherer else gathered

    def read(self, gathered: Sequence[Gathered]) -> list[Findings]:
        """Reads what was gathered and, where a question's own post may not say, the posts around it."""
        found = list(map(Findings, gathered, self._first_proposals(gathered)))
        found = self._read_again(found, [not each.own or each.route.kind == "yes_no" for each in gathered])
        wider = {at: more for at, each in enumerate(found) if (more := self._around_post(each))}
        others = [replace(each, sources=each.sources[1:]) for each in wider.values()]
        for (at, asked), proposals in zip(wider.items(), self._first_proposals(others), strict=True):
            own = [each for each in found[at].proposals if each.way == "first"]
            concepts = [each for first in own for each in concept_proposals(first, asked.sources[1:])]
            found[at] = Findings(asked, [*own, *proposals, *concepts])
        return self._read_again(found, [at in wider for at in range(len(found))])

    def with_chat(self, questions: Sequence[Question], found: list[Findings]) -> list[Findings]:
        """Adds the chat model's opinions. If it finds no answer in a search, it may reword that once."""
        if not self.chat:
            return found
        opinions = self.chat.opinions(list(map(self._for_chat, questions, found)))
        reworded = {
            at: self._for_chat(questions[at], found[at], each.search)
            for at, each in enumerate(opinions)
            if each and each.search and not questions[at].tweet
        }
        for at, again in zip(reworded, self.chat.opinions(list(reworded.values())), strict=True):
            if again and again.proposals:
                opinions[at] = again
        return [replace(each, chat=own) for each, own in zip(found, opinions, strict=True)]

    def answers(self, found: Findings) -> list[SourcedAnswer]:
        """Every answer, however doubtful, the likeliest first."""
        return answers(found, self.judge, self.reader.chooses_concepts)

    def _first_proposals(self, gathered: Sequence[Gathered]) -> list[list[Proposal]]:
        by_reader = zip(*(reader.propose(gathered) for reader in self.readers), strict=True)
        return [[each for proposals in own for each in proposals] for own in by_reader]

    def _around_post(self, found: Findings) -> Gathered | None:
        if not (
            found.asked.own and self.gatherer and self.reader.chooses_concepts
        ) or self.judge.post_settles(found):
            return None
        shares = [pair for each in found.proposals for pair in attended(each)]
        wider = self.gatherer.around_post(
            found.asked, [name for name, share in shares if share >= LEAST_ATTENTION]
        )
        return wider if len(wider.sources) > 1 else None

    def _for_chat(self, question: Question, found: Findings, search: str = "") -> Gathered:
        """More posts than the other readers get, and always those around a question's own."""
        asked = found.asked
        if not (self.gatherer and asked.sources):
            return asked
        if asked.own:
            return asked if asked.sources[1:] else self.gatherer.around_post(asked, ())
        within = question.selection or EVERYTHING
        more = self.gatherer.from_search(search or question.question, asked.route, within, _POSTS_FOR_CHAT)
        with_topics = {each.post.id: each for each in asked.sources}
        sources = [with_topics.get(each.post.id, each) for each in more.sources]
        return replace(more, question=question.question, sources=sources, topic=asked.sources[0].knowledge)

    def _read_again(self, found: list[Findings], wanted: Sequence[bool]) -> list[Findings]:
        """The findings, with the second reader's proposals and checks where they are `wanted`."""
        if not self.second:
            return found
        places = [
            at for at, each in enumerate(found) if wanted[at] and self.judge.deserves_second_reader(each)
        ]
        read = [
            replace(found[at], proposals=[*found[at].proposals, *proposals])
            for at, proposals in zip(
                places, self.second.propose([found[at].asked for at in places]), strict=True
            )
        ]
        checks = self.second.check([(each.asked.question, each.worth_checking()) for each in read])
        checked = {at: replace(each, checks=own) for at, each, own in zip(places, read, checks, strict=True)}
        return [checked.get(at, each) for at, each in enumerate(found)]


def make_examiner(
    store: Store | None,
    runtime: Runtime,
    *,
    reader: str | Path = "default",
    second_reader: str | Path = SECOND_READER,
    extractor: str | Path | None = None,
    posts_read: int = POSTS_READ,
    fast: bool = False,
    chat: "ChatReader | None" = None,
) -> Examiner:
    """Loads the first reader, and sets up the others. The arguments are as `Answerer`'s."""
    first, models = load_reader(reader, runtime, fast=fast), SearchModels(runtime)
    second = None if fast or second_reader == "none" else SecondReader(str(second_reader), runtime)
    readers: list[Reader] = [SpanReader(first, store), *([] if second else [StanceReader(models)])]
    k = first.k or _CONCEPTS_SHOWN
    gatherer = Gatherer(store, models, extractor, fast, k, posts_read) if store else None
    return Examiner(models, gatherer, readers, second, shipped_judge(), first, chat)
