"""The claims of a brief that a reply or a later post denies.

The entailment model alone finds that any unrelated post contradicts a claim. So a post must also read as a
denial, and the second reader, if there is one, has the last word.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy

from tkr_search.answering.examiner import Examiner
from tkr_search.answering.second_reader import SecondReader
from tkr_search.briefs.brief import Dispute
from tkr_search.briefs.reports import ALIKE, Reports
from tkr_search.found import FoundPost
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.protocol import Store
from tkr_search.indexing.text.cleanup import clean, without_addressees
from tkr_search.indexing.text.statements import NEGATIONS, plain_words
from tkr_search.reader.wording import in_words
from tkr_search.threads import direct_replies

_DENIAL = "The report is not true."
_SAYS_FALSE = "Report: {claim}\nReply: {post}\n\nDoes the reply say that the report is false? Yes or no?"
_IS_TRUE = '{post}\n\nBased on this post, is it true that "{claim}"? Yes, No, or It\'s impossible to say.'
_LONGEST = 400  # characters
# Time grows with the posts judged, so these set the cost of a claim.
_REPLIES, _LATER_POSTS, _READ_AGAIN = 16, 8, 4
_SAME_NEWS, _MANY_AUTHORS = 0.25, 8  # a cosine, and a number
_MAY_DENY, _WORTH_READING_AGAIN = 0.05, 0.06
_LIKELY, _CERTAIN = 0.25, 0.9  # where the entailment model judges alone
_UPHELD = 0.6  # the product of the second reader's two probabilities, unless the post is plainly a denial


class _Objection(NamedTuple):
    """A post that may dispute the `claim` at that `position`, and the probabilities that it `denies`
    something and that it `contradicts` the claim."""

    position: int
    claim: Post
    post: FoundPost
    denies: float
    contradicts: float

    @property
    def strength(self) -> float:
        return self.denies * (self.contradicts + 0.1)


def _words(post: Post) -> str:
    return in_words(without_addressees(clean(post.text))[:_LONGEST])


def _is_readable(post: Post) -> bool:
    return post.language in (None, "en") and bool(_words(post))


def _negates(post: Post) -> bool:
    """This only decides which posts are judged first."""
    return not NEGATIONS.isdisjoint(plain_words(post.text[:_LONGEST]))


def _later_posts(reports: Reports, place: int) -> list[FoundPost]:
    """The later reports that are most like that one. A reply among them is about its own parent."""
    cosines, texts, time = reports.cosines[place], reports.texts, reports.texts[place].post.created_at
    later = [
        at
        for at in numpy.flatnonzero(cosines > ALIKE).tolist()
        if time and (texts[at].post.created_at or "") > time and not texts[at].post.reply_to
    ]
    later.sort(key=lambda at: -cosines[at] * (1 + 2 * _negates(texts[at].post)))
    return [FoundPost.from_post(texts[at].post, texts[at].analysis) for at in later[:_LATER_POSTS]]


def _objections(
    store: Store, reports: Reports, places: Sequence[int], examiner: Examiner
) -> list[_Objection]:
    """The replies and later posts that may dispute the reports at those places, the strongest first."""
    claims = [reports.texts[at].post for at in places]
    replies, entailment = direct_replies(store, claims), examiner.models.entailment
    pairs = [
        (at, post)
        for at, claim in enumerate(claims)
        if _is_readable(claim) and not claim.reply_to
        for post in (
            *sorted(replies.get(claim.key, []), key=_negates, reverse=True)[:_REPLIES],
            *_later_posts(reports, places[at]),
        )
        if _is_readable(post)
    ]
    denials = entailment.stances([(_words(post), _DENIAL) for _, post in pairs])
    likely = [
        (*pair, own.agrees) for pair, own in zip(pairs, denials, strict=True) if own.agrees >= _MAY_DENY
    ]
    stances = entailment.stances([(_words(post), _words(claims[at])) for at, post, _ in likely])
    found = (
        _Objection(at, claims[at], post, denies, own.contradicts)
        for (at, post, denies), own in zip(likely, stances, strict=True)
    )
    return sorted(found, key=lambda each: -each.strength)


def _chance(second: SecondReader, prompt: str, objection: _Objection, word: str) -> float:
    claim, post = (_words(each).replace('"', "'") for each in (objection.claim, objection.post))
    [replies] = second.writer.write([prompt.format(claim=claim, post=post)], 4, 1)
    return sum(each.probability for each in replies if each.text.lower() == word)


def _is_upheld(objection: _Objection, second: SecondReader | None) -> bool:
    if not second:
        lower, higher = sorted([objection.denies, objection.contradicts])
        return lower >= _LIKELY and higher >= _CERTAIN
    if objection.strength < _WORTH_READING_AGAIN:
        return False
    if (says_false := _chance(second, _SAYS_FALSE, objection, "yes")) < _UPHELD:
        return False
    is_false = _chance(second, _IS_TRUE, objection, "no")
    return says_false * is_false >= _UPHELD or (objection.denies >= _CERTAIN and is_false >= 0.5)


def _disputing(upheld: Iterable[FoundPost], is_widely_reported: bool) -> FoundPost | None:
    """The first post that is enough. Some reply quibbles with almost any news, so that takes two people."""
    replies: list[FoundPost] = []
    for post in upheld:
        if not (post.reply_to and is_widely_reported):
            return post
        if replies and (post.author != replies[0].author or not post.author):
            return replies[0]
        replies.append(post)
    return None


def find_disputes(store: Store, reports: Reports, places: Sequence[int], examiner: Examiner) -> list[Dispute]:
    """For each of the reports at those places that is disputed, the post that disputes it most plainly."""
    objections, disputes = _objections(store, reports, places, examiner), []
    for position, place in enumerate(places):
        own = [each for each in objections if each.position == position][:_READ_AGAIN]
        upheld = (each.post for each in own if _is_upheld(each, examiner.second))
        authors = set(reports.authors[reports.cosines[place] > _SAME_NEWS])
        if post := _disputing(upheld, len(authors) >= _MANY_AUTHORS):
            disputes.append(Dispute(position, reports.texts[place].post.id, post))
    return disputes
