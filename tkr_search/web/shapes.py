"""The shapes of replies, for the OpenAPI description. Tests hold the replies to them."""

from dataclasses import dataclass
from typing import Literal

from tkr_search.answering.queue import ModelState
from tkr_search.answering.results import SourcedAnswer
from tkr_search.results import HashtagCount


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
    language: str | None
    fields: dict[str, str | float | bool]


@dataclass
class Posts:
    posts: list[Post]


@dataclass
class FoundPost(Post):
    hashtags: list[str]


@dataclass
class FoundPosts:
    posts: list[FoundPost]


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
