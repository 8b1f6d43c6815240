"""Answers, in the shape that commands and the HTTP API print them."""

from dataclasses import dataclass, field

from tkr_search.answering.questions import Question
from tkr_search.knowledge.results import Knowledge, Topic
from tkr_search.reader.protocol import Reading

LEAST_SCORE = 0.05


@dataclass(frozen=True)
class Evidence:
    """A post and the answer's place in it. `attention` is the reader's share for each of `concepts`."""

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

    @classmethod
    def of(
        cls,
        text: str,
        reading: Reading,
        knowledge: Knowledge,
        score: float,
        id: str | None = None,
        author: str | None = None,
        created_at: str | None = None,
    ) -> "Evidence":
        concepts = [concept for concept, _ in knowledge.concepts]
        attention = [round(share, 4) for share in reading.attention]
        place = (reading.start, reading.end)
        return cls(
            id, text, author, created_at, *place, round(score, 4), knowledge.topics, concepts, attention
        )


@dataclass(frozen=True)
class SourcedAnswer:
    answer: str
    score: float
    posts: list[Evidence]


@dataclass(frozen=True)
class Answer:
    """`answer` is None where the reader abstains, the corpus has no answer, or there is an `error`.
    `start` and `end` lie in the question's tweet or, if it had none, in the first of `posts`."""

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

    def as_json(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if value or name not in ("posts", "error")}


def confident(
    question: Question, answers: list[SourcedAnswer], min_score: float | None
) -> list[SourcedAnswer]:
    """The answers that `tkr ask` shows."""
    least = min_score if min_score is not None else 0.0 if question.tweet else LEAST_SCORE
    return [answer for answer in answers if answer.score >= least]


def best_answer(question: Question, answers: list[SourcedAnswer], min_score: float) -> Answer:
    """The line that `tkr answer` writes."""
    if not answers:
        return Answer(question.qid, error=question.error)
    best, post = answers[0], answers[0].posts[0]
    context = (post.topics, post.concepts, post.attention)
    if best.score < min_score:
        return Answer(question.qid, None, best.score, None, None, *context)
    sources = None if question.tweet else best.posts
    return Answer(question.qid, best.answer, best.score, post.start, post.end, *context, sources)
