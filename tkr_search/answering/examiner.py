"""Takes questions through the first three steps, route, gather and read, as far as the judge needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tkr_search.answering.findings import Findings
from tkr_search.answering.gather import Gathered, Gatherer, Source
from tkr_search.answering.judge import Judge
from tkr_search.answering.questions import Question
from tkr_search.answering.read import LEAST_ATTENTION, Proposal, Reader, attended, concept_proposals
from tkr_search.answering.route import routes
from tkr_search.answering.second_reader import SecondReader
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.protocol import EVERYTHING
from tkr_search.knowledge.results import Knowledge
from tkr_search.models.search_models import SearchModels


@dataclass(frozen=True)
class Examiner:
    """The `readers` take one post at a time. Without a `gatherer` there is no store, and unless it
    `looks_beyond_post`, a question about a post is answered from that post alone."""

    models: SearchModels
    gatherer: Gatherer | None
    readers: Sequence[Reader]
    second: SecondReader | None
    judge: Judge
    looks_beyond_post: bool

    def load(self) -> None:
        """Loads the models that would otherwise wait for a question."""
        _ = self.models.embedder, self.second.writer if self.second else self.models.entailment
        if self.gatherer:
            _ = self.models.cross_encoder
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
            elif self.gatherer and not asked.error:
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

    def _first_proposals(self, gathered: Sequence[Gathered]) -> list[list[Proposal]]:
        by_reader = zip(*(reader.propose(gathered) for reader in self.readers), strict=True)
        return [[each for proposals in own for each in proposals] for own in by_reader]

    def _around_post(self, found: Findings) -> Gathered | None:
        if not (found.asked.own and self.gatherer and self.looks_beyond_post) or self.judge.post_settles(
            found
        ):
            return None
        shares = [pair for each in found.proposals for pair in attended(each)]
        wider = self.gatherer.around_post(
            found.asked, [name for name, share in shares if share >= LEAST_ATTENTION]
        )
        return wider if len(wider.sources) > 1 else None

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
