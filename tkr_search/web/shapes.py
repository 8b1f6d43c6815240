"""The shapes of replies, for the OpenAPI description. Tests hold the replies to them."""

from dataclasses import dataclass
from typing import Literal

from tkr_search import results, themes
from tkr_search.answering.results import SourcedAnswer
from tkr_search.results import HashtagCount
from tkr_search.selection import Described
from tkr_search.web.queues import ModelState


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
    aliases: list[str] | None = None
    repost_of: str | None = None
    computed: list[str] | None = None


@dataclass
class Posts:
    posts: list[Post]
    total: int


@dataclass(kw_only=True)
class FoundPost(Post):
    """`marks` has the start and end, in code points, of what was sought."""

    hashtags: list[str]
    score: float | None = None
    marks: list[tuple[int, int]] | None = None


@dataclass
class FoundPosts:
    """`total` counts those of every page. `concepts` are what a broad search added to the query."""

    posts: list[FoundPost]
    total: int
    concepts: list[str]


@dataclass
class Fields:
    fields: list[str]


@dataclass
class Compared:
    compared: list[results.Side]


@dataclass(frozen=True)
class Theme(themes.Theme):
    examples: list[FoundPost]  # type: ignore[assignment]


@dataclass(frozen=True)
class Themes(Described):
    """`unassigned` posts have too few words for a theme."""

    posts: int
    texts: int
    sampled: int
    unassigned: int
    undated: int
    interval: results.Interval
    themes: list[Theme]


@dataclass(frozen=True)
class Brief(results.Brief):
    posts: list[FoundPost]  # type: ignore[assignment]


@dataclass
class Answers:
    """Best first; none if the posts hold no answer."""

    question: str
    answers: list[SourcedAnswer]


@dataclass
class Health:
    """`waiting` counts questions in the queue. `settled` is false during a write to the store, and
    `revision` differs after one."""

    status: Literal["ok", "failed"]
    model: ModelState
    error: str | None
    waiting: int
    posts: int
    hashtags: int
    settled: bool
    revision: str


@dataclass
class Failure:
    """`near` comes with an unknown hashtag."""

    error: str
    near: list[str] | None = None
