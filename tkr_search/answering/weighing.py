"""How much one post's answer counts."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from tkr_search.answering.witnesses import Witness
from tkr_search.indexing.text.terms import word_terms

_SENTENCE_END = re.compile(r"[.!?]+(?=\s)|\n")
_SUPPOSING = re.compile(
    r"\b(?:if|unless|imagine|suppose|wish|hop(?:e|ing)|rumou?r\w*|unconfirmed|(?:sh|c|w)ould have)\b|\?\W*$",
    re.IGNORECASE,
)
_BETTING_OR_JOKING = re.compile(
    r"\b(?:predict\w*|calling it|i bet|my money|odds|favou?rites? (?:to|for)|an upset"
    r"|jk|jok(?:e|ing)|kidding|satire)\b",
    re.IGNORECASE,
)
_LOOKING_AHEAD = re.compile(
    r"\b(?:will|gonna|going to|would|could|might|needs? to|to win)\b|['’]ll\b", re.IGNORECASE
)
_ABOUT_THE_PAST = re.compile(r"\b(?:did|won|lost|beat|died|killed|scored|happened)\b", re.IGNORECASE)
_POINTING = frozenset(
    word_terms("this that these those here there it he she they him her them i we you someone")
)
_COUNTED = re.compile(
    r"(?:how many|(?:number|count) of) "
    r"((?:(?!(?:did|do|does|are|were|was|has|have|had|of|in|at|who|that|will|\w+ed)\b)[\w-]+ ){1,3})",
    re.IGNORECASE,
)
_ANY_PEOPLE = frozenset(
    word_terms("people persons residents victims lives deaths fatalities casualties dead died killed injured")
)
_NEAR_A_FIGURE = 30  # characters
_DAYS_FROM_POST = {"last night": -1, "yesterday": -1, "tomorrow": 1, "today": 0, "tonight": 0, "tonite": 0}
_DAYS_FROM_POST |= dict.fromkeys(["this morning", "this afternoon", "this evening"], 0)
_RELATIVE_DAY = re.compile(rf"\b(?:{'|'.join(_DAYS_FROM_POST)})\b", re.IGNORECASE)
_IF_IDLE, _IF_SUPPOSED = 0.02, 0.05


def _counts_another_thing(witness: Witness) -> bool:
    """The question counts one kind of thing, and the figure is of people in general: "3 people killed" does
    not say how many police officers were."""
    counted, reading = _COUNTED.search(witness.question), witness.reading
    noun = set(word_terms(counted[1])[-1:]) - _ANY_PEOPLE if counted else set()
    if not noun or reading.start is None:
        return False
    beside = word_terms(witness.post.text[reading.start : (reading.end or 0) + _NEAR_A_FIGURE])
    is_of_people = not _ANY_PEOPLE.isdisjoint(beside) or "death toll" in witness.post.text.lower()
    return noun.isdisjoint(beside) and is_of_people


def is_idle(witness: Witness) -> bool:
    """The answer is of the wrong type, counts another thing, only repeats the question, or only points, as
    "here" and "them" do."""
    answer, question = witness.reading.answer, witness.question
    terms = set(word_terms(answer)) - {"the", "a", "an"}
    repeats = terms <= _POINTING | set(word_terms(question)) and " or " not in question
    return (bool(terms) and repeats) or not witness.intent.fits(answer) or _counts_another_thing(witness)


def is_supposed(witness: Witness) -> bool:
    """The post is a bet or a joke; or the answer's sentence is a condition, a wish or a question; or it
    foretells what was asked as past. A question that asks about such things is exempt."""
    text, start, end = witness.post.text, witness.reading.start or 0, witness.reading.end or 0
    opening = max((found.end() for found in _SENTENCE_END.finditer(text, 0, start)), default=0)
    closing = _SENTENCE_END.search(text, end)
    sentence = text[opening : closing.end() if closing else len(text)]
    question = witness.question.rstrip("? ")
    return bool(
        (_BETTING_OR_JOKING.search(text) and not _BETTING_OR_JOKING.search(question))
        or (_SUPPOSING.search(sentence) and not _SUPPOSING.search(question))
        or (_LOOKING_AHEAD.search(sentence) and _ABOUT_THE_PAST.search(question))
    )


def _as_asked(witness: Witness) -> str:
    """A count is "10" where the post tells of a 10th victim, and "tonight" is the date of the post."""
    answer, posted = witness.reading.answer, witness.post.created_at
    if witness.intent.counts:
        return re.sub(r"^(\d+)(?:st|nd|rd|th)$", r"\1", answer)
    if witness.intent.answer_type != "time" or not posted or not "0002" < posted < "9999":
        return answer

    def date(found: re.Match[str]) -> str:
        day = datetime.fromisoformat(posted) + timedelta(days=_DAYS_FROM_POST[found[0].lower()])
        after_an_hour = re.search(r"\d(?: ?[ap]\.?m\.?)? $", answer[: found.start()], re.IGNORECASE)
        return f"{'on ' if after_an_hour else ''}{day.day} {day:%B %Y}"

    return _RELATIVE_DAY.sub(date, answer)


def is_no_evidence(witness: Witness) -> bool:
    return is_idle(witness) or is_supposed(witness)


def weighed(witness: Witness) -> Witness:
    """weight = the post's relevance × the belief that it answers × the reader's score for the span.

    That belief is the reader's, and far less for an idle or supposed answer.
    """
    reading = witness.reading
    answerable = reading.answerable * (
        _IF_IDLE if is_idle(witness) else _IF_SUPPOSED if is_supposed(witness) else 1
    )
    return replace(
        witness,
        weight=witness.relevance * answerable * reading.score,
        reading=reading._replace(answer=_as_asked(witness), answerable=answerable),
    )
