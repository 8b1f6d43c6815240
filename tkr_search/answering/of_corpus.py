"""A question to the whole corpus: find the posts, and once they are read, let them vote."""

import logging
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tkr_search.answering import history, lists, trust
from tkr_search.answering.intent import Intent, as_of_near
from tkr_search.answering.results import SourcedAnswer
from tkr_search.answering.synonyms import with_synonyms
from tkr_search.answering.voting import Candidate, vote
from tkr_search.answering.weighing import weighed
from tkr_search.answering.witnesses import Witness
from tkr_search.concepts.hashtags import warn_if_mistyped
from tkr_search.indexing.stores.protocol import Hit, Selection, Store
from tkr_search.indexing.text.lexicon import shipped_lexicon
from tkr_search.indexing.text.stop_words import stop_words
from tkr_search.indexing.text.terms import query_terms, word_terms
from tkr_search.models.search_models import SearchModels
from tkr_search.retrieval.languages import in_english
from tkr_search.retrieval.pipelines import question_retriever
from tkr_search.retrieval.words import make_search

_RERANKED = 50
# An answer conflicts with the best if it has this share of its support, and at least so much.
_RIVAL_SHARE, _RIVAL_SUPPORT = 0.7, 0.3
_RARE = 0.5
_NAME = re.compile(r"(?<=\s)[A-Z][\w'’.-]*")
_log = logging.getLogger("tkr")


@dataclass(frozen=True)
class CorpusAnswerer:
    store: Store
    models: SearchModels
    posts_read: int

    def posts_for(self, intent: Intent, within: Selection) -> list[Hit]:
        """The most relevant posts and, for a figure that may change, the latest ones too."""
        warn_if_mistyped(self.store, within._replace(terms=query_terms(intent.subject)))
        hits = self._relevant(intent, within, intent.as_of)
        if intent.as_of_words and hits:
            time = next(filter(None, (hit.post.created_at for hit in hits)), None)
            if not (as_of := time and as_of_near(intent.as_of_words, time)):
                _log.warning('Cannot place "as of %s" in time; write it as 4 March 2025.', intent.as_of_words)
                return []
            hits = self._relevant(intent, within, as_of)
        chosen = hits[: self.posts_read]
        latest = history.latest_hits(hits, self.posts_read) if history.may_change(intent) else []
        return chosen + [hit for hit in latest if hit not in chosen]

    def _relevant(self, intent: Intent, within: Selection, as_of: str | None) -> list[Hit]:
        within = within._replace(until=min(filter(None, [within.until, as_of]), default=None))
        search = make_search(self.store, intent.subject, in_english(self.store, within))
        retriever = question_retriever(self.store, self.models, intent.period, intent.answer_type == "number")
        return retriever.retrieve(search._replace(weights=with_synonyms(search.weights)), _RERANKED).hits

    def answers(self, read: Sequence[Witness]) -> list[SourcedAnswer]:
        """Every answer, the likeliest first. The first also carries the list, history or conflict."""
        scored = [
            (trust.score_of(model_for(each), each, signs), each) for each, signs in self.candidates(read)
        ]
        if not scored:
            return []
        scored.sort(key=lambda pair: -pair[0])
        best, *others = (
            SourcedAnswer(each.answer, round(score, 4), each.evidence(), score >= trust.SURE, "corpus")
            for score, each in scored
        )
        intent, candidates = read[0].intent, [each for _, each in scored]
        if (intent.several or lists.names_several(candidates[0])) and (items := lists.listed(read)):
            names = [each.answer for each in items]
            posts = [post for each in items for post in each.evidence()]
            return [replace(best, answer=", ".join(names), posts=posts, items=names)]
        if history.may_change(intent) and (claims := history.history_of(candidates)):
            return [replace(best, history=claims), *(replace(each, sure=False) for each in others)]
        least = max(_RIVAL_SUPPORT, _RIVAL_SHARE * candidates[0].support)
        return [
            replace(best, conflicts=[each.claim() for each in candidates[1:] if each.support >= least]),
            *others,
        ]

    def candidates(self, read: Sequence[Witness]) -> list[tuple[Candidate, trust.Signs]]:
        """The answers that the posts give, each with the signs that it is right."""
        if not (candidates := vote(map(weighed, read))):
            return []
        intent = read[0].intent
        words = make_search(self.store, intent.subject, Selection()).weights
        names = {
            term: words[term] for term in word_terms(" ".join(_names_in(intent.subject))) if term in words
        }
        current = history.current(candidates, intent) if history.may_change(intent) else None
        # Earlier values of a figure are no rivals of the current one, and their support goes to it.
        changed = history.in_order_of_time(candidates) if current else []
        changed = changed[: changed.index(current) + 1] if current in changed else []
        merged = Candidate(sorted((w for each in changed for w in each.witnesses), key=lambda w: -w.weight))
        rivals = [each for each in candidates if each not in changed] + [merged] * bool(changed)

        def signs(candidate: Candidate) -> trust.Signs:
            standing = merged if candidate is current and candidate in changed else candidate
            return trust.signs_of_vote(standing, rivals) | {
                "superseded": candidate in changed and candidate is not current,
                "words_held": _share_held(words, standing.witnesses),
                "words_held_by_any": _share_held(words, read),
                "another_event": self._is_another_event(names, standing.witnesses),
                "a_name_is_missing": _share_held(names, read) < 1,
                "out_of_period": _is_out_of_period(candidate.witnesses),
            }

        return [(each, signs(each)) for each in candidates]

    def _is_another_event(self, names: Mapping[str, float], witnesses: Sequence[Witness]) -> bool:
        """The question has a rare name that these posts lack, and that no post has beside their topic.

        "Los Angeles" stands beside #LAX somewhere; "Fort Lauderdale" does not.
        """
        concepts = [concept for each in witnesses[:2] for concept, _ in each.knowledge.concepts[:2]]
        topics = [
            terms for terms in map(word_terms, dict.fromkeys(concepts)) if not names.keys() >= set(terms)
        ]
        return any(
            not any(self.store.search(Selection(terms=(name, *terms)), 1) for terms in topics)
            for name, rarity in names.items()
            if rarity >= _RARE and not _share_held({name: 1}, witnesses)
        )


def _names_in(question: str) -> list[str]:
    """By their capitals or, in a question typed without any, by being no ordinary word."""
    ordinary = shipped_lexicon().ordinary_words
    words = (word for word in re.findall(r"[^\W\d]+", question.lower()) if word not in stop_words("en"))
    return _NAME.findall(question) or [word for word in words if word not in ordinary]


def model_for(candidate: Candidate) -> str:
    return "yes_or_no" if candidate.witnesses[0].intent.yes_or_no else "corpus"


def _share_held(weights: Mapping[str, float], witnesses: Sequence[Witness]) -> float:
    """How much of the terms' weight the posts hold between them, in those words or their synonyms."""
    held = with_synonyms(
        {term: 1.0 for each in witnesses if each.hit for term in each.hit.analysis.terms.split()}
    )
    total = math.fsum(weights.values())
    return math.fsum(weight for term, weight in weights.items() if term in held) / total if total else 1.0


def _is_out_of_period(witnesses: Sequence[Witness]) -> bool:
    """The question names a time, and no post that gives the answer is from then or names its year."""
    period = witnesses[0].intent.period
    if not (period and period.since and period.until):
        return False
    since, until = period.since, period.until
    return not any(
        since <= (each.post.created_at or since) <= until or since[:4] in each.post.text for each in witnesses
    )
