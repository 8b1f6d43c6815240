"""What the readers found for a question: the candidates, and which of their posts bear checking."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tkr_search.answering.candidates import Candidate, merged, split_list
from tkr_search.answering.chat_exam import ONLY_SUPPORTS
from tkr_search.answering.gather import Gathered, Source
from tkr_search.answering.read import Opinion, Proposal

_CHECKED = {"fact": 3, "list": 4, "yes_no": 3, "changing": 3}
_LATEST_CHECKED = 3
_FEWEST_IN_A_RUN = 3
_LEAST_WEIGHT, _LEAST_SHARE_OF_BEST = 0.01, 0.1


@dataclass(frozen=True)
class Findings:
    """`checks` has, for some sources, the second reader's belief that each answers the question. It is None
    if there is no second reader. The `chat` model's opinion stands apart, as no judge is fitted to it."""

    asked: Gathered
    proposals: Sequence[Proposal] = ()
    checks: Mapping[Source, float] | None = None
    chat: Opinion | None = None

    @cached_property
    def candidates(self) -> list[Candidate]:
        return merged(self.proposals, self.asked, self.is_list)

    @cached_property
    def is_list(self) -> bool:
        """Whether several things are wanted, or the readers find several where one was asked for."""
        best = max(self.proposals, key=lambda each: each.weight, default=None)
        route, answer = self.asked.route, best.reading.answer if best else ""
        # "Paris, Texas, USA" has no conjunction.
        is_run = len(split_list(answer)) > max(_FEWEST_IN_A_RUN - 1, answer.count(",") + 1)
        if self.chat and self.chat.weight > ONLY_SUPPORTS and self.chat.proposals:
            is_run |= len(merged(self.chat.proposals, self.asked, False)) > 1
        return route.kind == "list" or (is_run and route.kind == "fact" and not route.asks_time)

    @cached_property
    def chat_candidates(self) -> list[Candidate]:
        return merged(self.chat.proposals, self.asked, self.is_list) if self.chat else []

    @property
    def own_proposal(self) -> Proposal | None:
        """The span that the first reader chose in the question's own post."""
        spans = (each for each in self.proposals if each.way == "first" and each.reading.answer)
        is_span = self.asked.own and self.asked.route.kind != "yes_no"
        return next((each for each in spans if each.source is self.asked.own), None) if is_span else None

    def worth_checking(self) -> list[Source]:
        """The best source of each leading candidate, and then their next best. If the answer may change, also
        those of the latest candidates."""
        least = max([_LEAST_WEIGHT, *(_LEAST_SHARE_OF_BEST * each.weight for each in self.candidates)])
        ranked = [
            [source for source, weight in each.sources.items() if weight >= least] for each in self.candidates
        ]
        firsts = [sources[0] for sources in ranked if sources]
        seconds = [source for sources in ranked for source in sources[1:2]]
        kind = self.asked.route.kind
        chosen = list(dict.fromkeys(firsts + seconds))[: _CHECKED[kind]]
        if self.asked.route.may_change:
            dated = [each for each in firsts if each.post.created_at and each not in chosen]
            chosen += sorted(dated, key=lambda each: each.post.created_at or "")[-_LATEST_CHECKED:]
        return list(dict.fromkeys(chosen))
