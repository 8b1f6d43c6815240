"""From the judge's verdicts to answers with their posts: a list with its items, a figure with its history."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from tkr_search.answering.candidates import Candidate
from tkr_search.answering.chat_scores import post_says_after_chat, verdicts_after_chat
from tkr_search.answering.findings import Findings
from tkr_search.answering.gather import Source
from tkr_search.answering.judge import POST_SAYS, SURE, Judge, Verdict
from tkr_search.answering.results import Claim, Evidence, SourcedAnswer
from tkr_search.knowledge.results import Knowledge
from tkr_search.reader.protocol import Reading

_WELL_STATED, _SHARE_OF_A_RIVAL = 0.5, 0.7
_LIKELY_ITEM, _MOST_ITEMS = 0.4, 12
_POST_HARDLY_SAYS, _FAIR_GUESS = 0.1, 0.3


def _evidence(
    source: Source, reading: Reading, score: float, known: Knowledge, attention: Sequence[float]
) -> Evidence:
    post = source.post
    return Evidence(
        *(
            post.id or None,
            post.text,
            post.author,
            post.created_at,
            reading.start,
            reading.end,
            round(score, 4),
        ),
        topics=known.topics,
        concepts=[concept for concept, _ in known.concepts],
        attention=[round(share, 4) for share in attention],
        answer=reading.answer,
        quote=post.quote,
    )


def _posts(candidate: Candidate, found: Findings) -> list[Evidence]:
    """The posts that an answer cites. Around a post, they show that post's topic knowledge."""
    posts = []
    for source in candidate.cited(found.checks):
        best = next(each for each in candidate.proposals if each.source is source)
        read = None if found.asked.topic else found.asked.own or source
        attention = next(
            (each.reading.attention for each in found.proposals if read and each.source is read), ()
        )
        known = found.asked.knowledge if found.asked.own else source.knowledge
        posts.append(_evidence(source, best.reading, best.weight, known, attention))
    return posts


def _claim(candidate: Candidate, found: Findings) -> Claim:
    posts = _posts(candidate, found)
    times = [each.created_at for each in posts if each.created_at]
    return Claim(posts[0].answer, min(times, default=None), max(times, default=None), posts)


def _answer(verdict: Verdict, found: Findings) -> SourcedAnswer:
    posts, [source, *_] = _posts(verdict.candidate, found), verdict.candidate.cited(found.checks)
    return SourcedAnswer(
        posts[0].answer, round(verdict.score, 4), posts, verdict.score >= SURE, source.origin
    )


def _listed(verdicts: Sequence[Verdict], found: Findings) -> SourcedAnswer:
    """The likely items as one answer. Its score is the share of them that can be expected to be right."""
    likely = [verdicts[0], *(each for each in verdicts[1:_MOST_ITEMS] if each.score >= _LIKELY_ITEM)]
    answers = [_answer(each, found) for each in likely]
    items, score = [each.answer for each in answers], fmean(each.score for each in likely)
    posts = [post for each in answers for post in each.posts]
    source = next((each.source for each in answers if each.source != "post"), answers[0].source)
    return SourcedAnswer(", ".join(items), round(score, 4), posts, score >= SURE, source, items)


def _with_rivals(best: Verdict, others: Sequence[Verdict], found: Findings) -> SourcedAnswer:
    """The best answer, with the values that it replaced and the answers that conflict with it."""
    stated = [each for each in others if min(each.stated, best.stated) >= _WELL_STATED]
    times = {each: each.candidate.time(found.checks) or "" for each in [best, *stated]}
    may_change = found.asked.route.may_change
    earlier = [each for each in stated if may_change and "" < times[each] < times[best]]
    replaced = sorted((_claim(each.candidate, found) for each in earlier), key=lambda each: each.time or "")
    near = [each for each in stated if each.stated >= _SHARE_OF_A_RIVAL * best.stated]
    rivals = [each for each in others if each not in earlier and (each in near or each.score >= SURE)]
    own, conflicts = _claim(best.candidate, found), [_claim(each.candidate, found) for each in rivals]
    # A likely rival that came up only after this answer's last post may be what then happened.
    successors = (
        each.score
        for each, claim in zip(rivals, conflicts, strict=True)
        if each.score >= SURE and "" < (own.last_time or "") < (claim.time or "")
    )
    doubted = best._replace(score=best.score * (1 - max(successors, default=0)))
    return replace(_answer(doubted, found), history=[*replaced, own] if replaced else [], conflicts=conflicts)


def _judged(found: Findings, verdicts: Sequence[Verdict]) -> list[SourcedAnswer]:
    if not (verdicts := verdicts_after_chat(verdicts, found)):
        return []
    if found.is_list:
        return [_listed(verdicts, found)]
    best, *others = verdicts
    return [
        _with_rivals(best, others, found),
        *(replace(_answer(each, found), sure=False) for each in others),
    ]


def answers(found: Findings, judge: Judge, is_calibrated: bool) -> list[SourcedAnswer]:
    """Every answer, however doubtful, the likeliest first.

    Unless the first reader `is_calibrated`, its own belief says whether a question's post answers.
    """
    if not ((own := found.own_proposal) and own.source):
        return _judged(found, judge.verdicts(found))
    says = judge.post_says(found) if is_calibrated else own.reading.answerable
    around = _judged(found, judge.verdicts(found) if len(found.asked.sources) > 1 else [])
    says = post_says_after_chat(says, found)
    score = own.reading.score * (says if is_calibrated else 1)
    evidence = _evidence(own.source, own.reading, score, own.source.knowledge, own.reading.attention)
    guess = SourcedAnswer(own.reading.answer, round(score, 4), [evidence], says >= POST_SAYS, "post")
    others = [each for each in around if each.source != "post"]
    if around and around[0].sure:
        return (
            around[:1]
            + [guess] * (around[0].source != "post")
            + [each for each in others if each is not around[0]]
        )
    others_lead = says < _POST_HARDLY_SAYS and others and others[0].score >= _FAIR_GUESS
    return [*others, guess] if others_lead else [guess, *others]
