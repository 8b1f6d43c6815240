"""A question about one post: answered from the post if it says, else from its topic."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tkr_search.answering import trust
from tkr_search.answering.results import SourcedAnswer
from tkr_search.answering.voting import Candidate, same_answer, vote
from tkr_search.answering.weighing import is_idle, weighed
from tkr_search.answering.witnesses import Witness, WitnessReader
from tkr_search.indexing.text.lexicon import shipped_lexicon
from tkr_search.indexing.text.spellings import run_together
from tkr_search.indexing.text.terms import word_terms
from tkr_search.knowledge.support import SupportFinder
from tkr_search.reader.decoding import logit
from tkr_search.reader.overlap import f1
from tkr_search.reader.passage import make_passage

_LEAST_ATTENTION = 0.15  # for a concept to stand as an answer by itself
_HARDLY_SAYS, _MAY_SAY = 0.1, 0.2
_CONCEPTS_THAT_NAME_A_TOPIC = 3
_POINTS_OUTSIDE = re.compile(
    r"\b(?:this|these|that|those|here|there)\b(?! (?:tweet|post|user|person))", re.IGNORECASE
)


@dataclass(frozen=True)
class PostAnswerer:
    """Only the post can answer without `support`, or if the reader has not learned when it does not."""

    reader: WitnessReader
    support: SupportFinder | None
    posts_read: int

    def answers(self, read: Sequence[Witness]) -> list[list[SourcedAnswer]]:
        """For each question's own tweet, once it is read: every answer, the likeliest first."""
        if not self.reader.reader.chooses_concepts:
            return [_from_the_post(tweet, tweet.reading.answerable, tweet.reading.score) for tweet in read]
        beliefs = [trust.probability("post", signs_of_post(tweet)) for tweet in read]
        own = [
            _from_the_post(tweet, says, says * tweet.reading.score)
            for tweet, says in zip(read, beliefs, strict=True)
        ]
        others = [
            [] if answers and answers[0].sure else self.supporting(tweet)
            for tweet, answers in zip(read, own, strict=True)
        ]
        topical = map(_from_the_topic, read, self.reader.read(others))
        are_silent = (
            says < _HARDLY_SAYS and not _names_its_own(tweet)
            for tweet, says in zip(read, beliefs, strict=True)
        )
        return list(map(_in_order, own, topical, are_silent))

    def supporting(self, tweet: Witness) -> list[Witness]:
        if not (self.support and tweet.knowledge.concepts):
            return []
        likely = [concept for concept, share in _attended(tweet) if share >= _LEAST_ATTENTION]
        hits = self.support.find(
            tweet.question, tweet.post.text, tweet.knowledge.concepts, likely, self.posts_read
        )
        return [Witness(tweet.question, tweet.intent, hit.post, hit=hit) for hit in hits]


def _in_order(own: list[SourcedAnswer], topical: list[SourcedAnswer], is_silent: bool) -> list[SourcedAnswer]:
    """The post's own answer leads, unless the topic's is sure or the post almost surely does not say."""
    topical = sorted(topical, key=lambda each: -each.score)
    topic_leads = topical and (topical[0].sure or is_silent)
    return topical + own if topic_leads else own + topical


def signs_of_post(tweet: Witness) -> trust.Signs:
    reading = tweet.reading
    leading = [concept for concept, _ in tweet.knowledge.concepts[:_CONCEPTS_THAT_NAME_A_TOPIC]]
    others = [share for concept, share in _attended(tweet) if not f1(concept, [reading.answer])]
    return {
        "answerable": logit(reading.answerable),
        "span": logit(reading.score),
        "idle": is_idle(tweet),
        "names_the_topic": any(same_answer(concept, reading.answer) for concept in leading),
        "attention_elsewhere": max(others, default=0.0),
        "points_outside": bool(_POINTS_OUTSIDE.search(tweet.question)),
    }


def _from_the_post(tweet: Witness, says: float, score: float) -> list[SourcedAnswer]:
    """`says` is the probability that the post holds an answer."""
    if not tweet.reading.answer:
        return []
    evidence = replace(tweet, weight=score).evidence()
    return [SourcedAnswer(tweet.reading.answer, round(score, 4), [evidence], says >= trust.POST_SAYS, "post")]


def _attended(tweet: Witness) -> list[tuple[str, float]]:
    """The topic's concepts, each with the reader's belief that it answers, if one does."""
    return [
        (concept, share)
        for (concept, _), share in zip(tweet.knowledge.concepts, tweet.reading.attention, strict=False)
    ]


def _concept_as_answer(concept: str, others: Sequence[Witness]) -> Candidate:
    """Its witnesses are the supporting posts that name it. They weigh nothing, as none answered with it."""
    spelling = re.compile(
        r"(?<![a-z])" + r"[ .'&-]?".join(map(re.escape, run_together(concept))), re.IGNORECASE
    )
    witnesses = []
    for other in others:
        if found := spelling.search(other.post.text):
            answer = found[0] if len(found[0]) >= len(concept) else concept
            reading = other.reading._replace(
                answer=answer, start=found.start(), end=found.end(), answerable=0.0
            )
            witnesses.append(replace(other, reading=reading, weight=0.0))
    return Candidate(witnesses)


def candidates_of_topic(tweet: Witness, others: Sequence[Witness]) -> list[tuple[Candidate, trust.Signs]]:
    """The answers that the supporting posts give, and the concepts that the reader chose."""
    candidates = vote(map(weighed, others))
    for concept, share in _attended(tweet):
        is_new = share >= _LEAST_ATTENTION and not any(
            same_answer(concept, each.answer) for each in candidates
        )
        if is_new and (named := _concept_as_answer(concept, others)).witnesses:
            candidates.append(named)
    own_terms = set(word_terms(make_passage(tweet.post.text, True).text))

    def signs(candidate: Candidate) -> trust.Signs:
        shares = [share for concept, share in _attended(tweet) if same_answer(concept, candidate.answer)]
        terms = set(word_terms(candidate.answer))
        naming = sum(terms <= set(other.hit.analysis.terms.split()) for other in others if other.hit)
        return trust.signs_of_vote(candidate, candidates) | {
            "is_concept": bool(shares),
            "attention": math.fsum(shares),
            "named_in_posts": math.log(1 + naming),
            "in_the_post": terms <= own_terms,
            "post_answerable": logit(tweet.reading.answerable),
        }

    return [(each, signs(each)) for each in candidates]


def _names_its_own(tweet: Witness) -> bool:
    """The post's own words hold a name that may well be the answer. A post about a small town must then not
    get the city that its topic mostly names."""
    reading, text = tweet.reading, tweet.post.text
    is_a_name = reading.answer.istitle() and (
        " " in reading.answer or reading.answer.lower() not in shipped_lexicon().ordinary_words
    )
    is_a_tag = re.search(r"[#@]\w*$", text[: (reading.start or 0) + 1])
    return reading.answerable >= _MAY_SAY and is_a_name and not (is_a_tag or is_idle(tweet))


def _from_the_topic(tweet: Witness, others: Sequence[Witness]) -> list[SourcedAnswer]:
    answers, own = [], tweet.evidence()
    for candidate, signs in candidates_of_topic(tweet, others):
        is_rival = _names_its_own(tweet) and not same_answer(candidate.answer, tweet.reading.answer)
        score = trust.score_of("topic", candidate, signs, is_ruled_out=is_rival)
        posts = [
            replace(each, topics=own.topics, concepts=own.concepts, attention=own.attention)
            for each in candidate.evidence()
        ]
        answers.append(SourcedAnswer(candidate.answer, round(score, 4), posts, score >= trust.SURE, "topic"))
    return answers
