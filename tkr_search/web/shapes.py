"""The shapes of replies, for the OpenAPI description. Tests hold the replies to them."""

from dataclasses import dataclass
from typing import Literal

from indexing.stores.protocol import Interval
from tkr_search.answering.results import SourcedAnswer
from tkr_search.knowledge.summary import HashtagCount, Summary
from tkr_search.web.question_queue import ModelState


@dataclass(frozen=True)
class Description(Summary):
    """`texts` counts copies of a post once. With `examples`, each concept also has a list of posts."""

    query: str | None
    since: str | None
    until: str | None
    related: list[HashtagCount]


@dataclass
class Hashtags:
    hashtags: list[HashtagCount]


@dataclass
class Post:
    """`created_at` is UTC."""

    id: str
    text: str
    author: str | None
    created_at: str | None
    lang: str | None
    platform_id: str | None


@dataclass
class Posts:
    posts: list[Post]


@dataclass
class Period:
    """`period` is UTC, spelled 2025-03, 2025-03-04 or 2025-03-04T09."""

    period: str
    posts: int


@dataclass
class Timeline:
    """Periods without posts are left out, and so are posts without a time."""

    interval: Interval
    periods: list[Period]


@dataclass
class Answers:
    """Best first; none if the posts hold no answer."""

    question: str
    answers: list[SourcedAnswer]


@dataclass
class Health:
    """`waiting` counts questions in the queue. `settled` is false during a write to the store."""

    status: Literal["ok", "failed"]
    model: ModelState
    error: str | None
    waiting: int
    posts: int
    hashtags: int
    settled: bool


@dataclass
class Failure:
    """`near` comes with an unknown hashtag."""

    error: str
    near: list[str] | None = None
