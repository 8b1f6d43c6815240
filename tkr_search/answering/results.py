"""Answers, in the shape that commands and the HTTP API print them."""

from dataclasses import dataclass, field, replace
from typing import Literal

from tkr_search.answering.questions import Question
from tkr_search.concepts.counts import Count
from tkr_search.found import FoundPost
from tkr_search.indexing.post import Quote
from tkr_search.knowledge.results import Topic

AnswerSource = Literal["post", "thread", "topic", "corpus", "counts", "views"]
Cause = Literal[
    "no_posts",
    "not_on_subject",
    "not_said",
    "posts_disagree",
    "unclear_date",
    "not_countable",
    "unclear_count",
]
CAUSES: dict[Cause, str] = {
    "no_posts": "No post is in that selection or period.",
    "not_on_subject": "No post is on that subject.",
    "not_said": "The posts do not say.",
    "posts_disagree": "The posts disagree.",
    "unclear_date": "The question's date is unclear; write it as 4 March 2025.",
    "not_countable": "The question cannot be turned into a count.",
    "unclear_count": "The question may mean something other than what was counted.",
}
LEAST_SCORE = 0.05
ChatFault = Literal["cut", "malformed", "invented", "refused", "unread", "unsteady", "weak"]
CHAT_FAULTS: dict[ChatFault, str] = {
    "cut": "was cut short",
    "malformed": "did not reply in the form asked for",
    "invented": "gave one that its posts do not bear out",
    "refused": "or its server refused these posts",
    "unread": "had no room for all the posts",
    "unsteady": "did not give the same one twice",
    "weak": "got too few test questions right",
}
WITHOUT_CHAT = "This is the built-in readers' answer, since the chat model"


def tells_of_language(note: str | None) -> bool:
    """Whether a `note` says that posts could not be read, and not only that the chat model was of no use."""
    return bool(note and not note.startswith(WITHOUT_CHAT))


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
    quote: Quote | None = None


@dataclass(frozen=True)
class Claim:
    """A value that posts give. `time` is that of the first, and `last_time` that of the last."""

    value: str
    time: str | None
    last_time: str | None
    posts: list[Evidence]


@dataclass(frozen=True)
class View:
    """A theme of the posts on a subject, and its number of `posts`. In a comparison, it is of one `side`."""

    name: str
    posts: int
    examples: list[FoundPost]
    side: str | None = None


@dataclass(frozen=True)
class SourcedAnswer:
    """`sure` is false if the posts probably do not say. A list has `items`, a figure that changed has its
    `history`, and `conflicts` are other answers that posts support nearly as well.

    An answer about many posts is a sentence, with `counts` or `views`, and the `command` that repeats them.
    """

    answer: str
    score: float
    posts: list[Evidence]
    sure: bool
    source: AnswerSource
    items: list[str] = field(default_factory=list)
    history: list[Claim] = field(default_factory=list)
    conflicts: list[Claim] = field(default_factory=list)
    counts: list[Count] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    command: str | None = None


@dataclass(frozen=True)
class Answer:
    """A line of `tkr answer`. `answer` is None under `min_score`, where nothing was found, or on an `error`.

    `start` and `end` lie in the question's tweet or, if it had none, in the first of `posts`. They are None
    for an answer from the thread or the topic, whose evidence is in `posts`. `cause` says why it is not
    sure, and a `note` that posts could not be read or that the chat model was of no use.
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
    cause: Cause | None = None
    counts: list[Count] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    command: str | None = None

    def as_json(self) -> dict[str, object]:
        optional = (
            "posts",
            "error",
            "note",
            "items",
            "history",
            "conflicts",
            "cause",
            "counts",
            "views",
            "command",
        )
        return {name: value for name, value in vars(self).items() if value or name not in optional}


@dataclass(frozen=True)
class Outcome:
    """Every answer to a question, however doubtful, the likeliest first; `cause` and `note` as in a line."""

    question: Question
    answers: list[SourcedAnswer]
    cause: Cause | None = None
    note: str | None = None

    def shown(self, min_score: float | None) -> list[SourcedAnswer]:
        """The answers that `tkr ask` gives. By default, a post always gets the best guess, and the corpus
        gives none unless one is sure or posts disagree."""
        if self.answers and self.answers[0].source in ("counts", "views"):
            return self.answers
        if min_score is not None:
            return [answer for answer in self.answers if answer.score >= min_score]
        if not (self.question.tweet or self.cause in (None, "posts_disagree")):
            return []
        return self.answers[:1] + [answer for answer in self.answers[1:] if answer.score >= LEAST_SCORE]

    def as_json(self, min_score: float | None, limit: int) -> dict[str, object]:
        """What `tkr ask --json` prints."""
        why = {name: text for name, text in (("cause", self.cause), ("note", self.note)) if text}
        return {"question": self.question.question, "answers": self.shown(min_score)[:limit], **why}

    def line(self, min_score: float) -> Answer:
        """The line that `tkr answer` writes."""
        line = Answer(self.question.qid, error=self.question.error, note=self.note, cause=self.cause)
        if not self.answers:
            return line
        if not (best := self.answers[0]).posts:
            return replace(
                replace(line, **vars(best)), answer=best.answer if best.score >= min_score else None
            )
        post = best.posts[0]
        line = replace(
            line, score=best.score, topics=post.topics, concepts=post.concepts, attention=post.attention
        )
        if best.score < min_score:
            return line
        if best.source in ("post", "corpus"):
            line = replace(line, start=post.start, end=post.end)
        line = replace(line, **vars(best))
        return replace(line, posts=None) if best.source == "post" else line
