"""How the chat model's opinion moves the judge's scores. No judge can be fitted to a model that is unknown.

With w the weight of its word, score = (1 - w) * the judge's score + w * (1 if the model gives that answer).
"""

from collections.abc import Sequence

from tkr_search.answering.candidates import Candidate, same_answer
from tkr_search.answering.findings import Findings
from tkr_search.answering.judge import IF_RULED_OUT, SURE, Verdict
from tkr_search.answering.signs import is_ruled_out
from tkr_search.indexing.text.terms import word_terms


def _agree(one: str, other: str, found: Findings) -> bool:
    return same_answer(one, other, frozenset(word_terms(found.asked.question)))


def _pooled(score: float, answer: str, found: Findings) -> float:
    weight, given = found.chat.weight if found.chat else 0.0, found.chat_candidates
    is_given = any(_agree(each.answer, answer, found) for each in given)
    vote = 1 / (1 if found.is_list else len(given)) if is_given else 0.0  # rival answers share it
    return (1 - weight) * score + weight * vote


def _has_unfit_posts(candidate: Candidate, found: Findings) -> bool:
    """Whether they are from another time or topic, or only a remark. The judge's other grounds for ruling
    an answer out are doubts of its own readers."""
    return not found.asked.own and found.asked.route.kind != "yes_no" and is_ruled_out(candidate, found)


def post_says_after_chat(says: float, found: Findings) -> float:
    """The probability that a question's own post answers it, with the span that the first reader chose."""
    return _pooled(says, found.own_proposal.reading.answer, found) if found.own_proposal else says


def verdicts_after_chat(verdicts: Sequence[Verdict], found: Findings) -> list[Verdict]:
    """The verdicts with the model's answers among them, the likeliest first."""
    if not (found.chat and (weight := found.chat.weight)):
        return list(verdicts)
    others, given, own = list(verdicts), [], found.own_proposal
    for candidate in found.chat_candidates:
        same = next((each for each in others if _agree(each.candidate.answer, candidate.answer, found)), None)
        if own and not (same or found.is_list) and _agree(own.reading.answer, candidate.answer, found):
            continue  # the span of a question's own post has its own score
        others = [each for each in others if each is not same]
        before = same or Verdict(candidate, 0, 0)
        score = _pooled(before.score, candidate.answer, found)
        if _has_unfit_posts(candidate, found):
            score = max(before.score, IF_RULED_OUT * score)
        cited = before.candidate if before.score >= SURE else candidate
        given.append(Verdict(cited, max(before.stated, score), score))
    others = [each._replace(score=(1 - weight) * each.score) for each in others]
    return sorted([*given, *others], key=lambda each: -each.score)
