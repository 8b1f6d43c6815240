"""Answers, in the shape that commands and the HTTP API print them."""

from dataclasses import dataclass, field

from tkr_search.knowledge.lookup import Topic
from tkr_search.knowledge.topics import Knowledge
from tkr_search.reader.protocol import Reading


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
