"""Answers, in the shape that commands and the HTTP API print them."""

from dataclasses import dataclass, field, replace
from typing import Literal

from tkr_search.answering.questions import Question
from tkr_search.knowledge.results import Topic

AnswerSource = Literal["post", "topic", "corpus"]
LEAST_SCORE = 0.05


@dataclass(frozen=True)
class Evidence:
    """A post, the `answer` that it gives, and that answer's place in it.

    `attention` is the reader's share for each of `concepts`.
    """

    id: str | None
    text: str
    author: str | None
    created_at: str | None
    start: int | None
    end: int | None
    score: float
    topics: tuple[Topic, ...]
    concepts: list[str]
    attention: list[float]
    answer: str


@dataclass(frozen=True)
class Claim:
    """A value that posts give. `time` is that of the first, and `last_time` that of the last."""

    value: str
    time: str | None
    last_time: str | None
    posts: list[Evidence]


@dataclass(frozen=True)
class SourcedAnswer:
    """`sure` is false if the posts probably do not say. A list has `items`, a figure that changed has its
    `history`, and `conflicts` are other answers that posts support nearly as well."""

    answer: str
    score: float
    posts: list[Evidence]
    sure: bool
    source: AnswerSource
    items: list[str] = field(default_factory=list)
    history: list[Claim] = field(default_factory=list)
    conflicts: list[Claim] = field(default_factory=list)


@dataclass(frozen=True)
class Answer:
    """A line of `tkr answer`. `answer` is None under `min_score`, where nothing was found, or on an `error`.

    `start` and `end` lie in the question's tweet or, if it had none, in the first of `posts`. They are None
    for an answer from the topic, whose evidence is in `posts`. A `note` says that posts could not be read.
    """

    qid: str
    answer: str | None = None
    score: float = 0.0
    start: int | None = None
    end: int | None = None
    topics: tuple[Topic, ...] = ()
    concepts: list[str] = field(default_factory=list)
    attention: list[float] = field(default_factory=list)
    posts: list[Evidence] | None = None
    error: str | None = None
    note: str | None = None
    sure: bool = False
    source: AnswerSource | None = None
    items: list[str] = field(default_factory=list)
    history: list[Claim] = field(default_factory=list)
    conflicts: list[Claim] = field(default_factory=list)

    def as_json(self) -> dict[str, object]:
        optional = ("posts", "error", "note", "items", "history", "conflicts")
        return {name: value for name, value in vars(self).items() if value or name not in optional}


def confident(
    question: Question, answers: list[SourcedAnswer], min_score: float | None
) -> list[SourcedAnswer]:
    """The answers that `tkr ask` gives. By default, a post always gets the best guess, and the corpus gives
    none unless one is sure or posts conflict."""
    if min_score is not None:
        return [answer for answer in answers if answer.score >= min_score]
    if not (question.tweet or any(answer.sure or answer.conflicts for answer in answers)):
        return []
    return answers[:1] + [answer for answer in answers[1:] if answer.score >= LEAST_SCORE]


def best_answer(
    question: Question, answers: list[SourcedAnswer], min_score: float, note: str | None = None
) -> Answer:
    """The line that `tkr answer` writes."""
    if not answers:
        return Answer(question.qid, error=question.error, note=note)
    best, post = answers[0], answers[0].posts[0]
    line = Answer(
        question.qid, None, best.score, None, None, post.topics, post.concepts, post.attention, note=note
    )
    if best.score < min_score:
        return line
    if best.source != "topic":
        line = replace(line, start=post.start, end=post.end)
    line = replace(line, **vars(best))
    return replace(line, posts=None) if best.source == "post" else line
