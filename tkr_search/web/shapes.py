"""The bodies of requests, and the shapes of replies that the OpenAPI description gives.

FastAPI checks the requests. Tests check the replies.
"""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, WithJsonSchema

from tkr_search import results, themes
from tkr_search.answering import results as answering
from tkr_search.briefs import brief
from tkr_search.results import HashtagCount
from tkr_search.selection import HELP, MOST_CONDITIONS, Described
from tkr_search.web.queues import ModelState

LONGEST_TIME = 64
NO_THEME = "none"
_Period = Annotated[str, Field(max_length=LONGEST_TIME, pattern=r"^[\dT-]+(/[\dT-]+)?$")]
_Scope = Annotated[str, Field(max_length=8000)]
_SCOPE_HELP = "The selection in which the {} was found, as a query string or `all`; by default, this one."
_LooseText = Annotated[Any, WithJsonSchema({"type": "string"})]  # beside a tweet, it may be anything
_TWEET_HELP = "The post to ask about. Without it, the question is put to the whole store."
# Without one, /docs fills every field with "string", which is refused.
_EXAMPLES = {"examples": [{"question": "Who is the mayor?"}]}
_LABELLED = {"id": "1", "label": "complaint"}


def _ignored_beside_a_tweet(name: str) -> Any:
    return Field(default=None, description=f"{HELP[name]} Ignored beside a tweet.")


class AnswerRequest(BaseModel, extra="allow", json_schema_extra=_EXAMPLES):
    """Further fields are read as `tkr answer` reads them in a line of its input."""

    question: str
    tweet: str | None = Field(default=None, description=_TWEET_HELP)
    post_id: str | int | None = Field(default=None, description="The id of a stored post to ask about.")
    hashtag: _LooseText = _ignored_beside_a_tweet("hashtag")
    query: _LooseText = _ignored_beside_a_tweet("query")
    since: _LooseText = _ignored_beside_a_tweet("since")
    until: _LooseText = _ignored_beside_a_tweet("until")
    author: _LooseText = _ignored_beside_a_tweet("author")
    language: _LooseText = _ignored_beside_a_tweet("language")
    where: _LooseText = _ignored_beside_a_tweet("where")
    timezone: _LooseText = _ignored_beside_a_tweet("timezone")
    qid: str | int | None = Field(default=None, description="Comes back with the answer.")
    min_score: float = Field(default=0.0, ge=0, le=1, description="Give no answer below this score.")


class Selecting(BaseModel):
    """The conditions of every command, and what the explorer's charts choose."""

    hashtag: str | None = Field(default=None, description=HELP["hashtag"])
    query: str | None = Field(default=None, description=HELP["query"])
    since: str | None = Field(default=None, max_length=LONGEST_TIME, description=HELP["since"])
    until: str | None = Field(default=None, max_length=LONGEST_TIME, description=HELP["until"])
    author: str | list[str] | None = Field(default=None, description=HELP["author"])
    language: str | list[str] | None = Field(default=None, description=HELP["language"])
    where: str | list[str] | None = Field(default=None, description=HELP["where"])
    timezone: str | None = Field(default=None, max_length=LONGEST_TIME, description=HELP["timezone"])
    at: list[_Period] | None = Field(
        default=None,
        max_length=MOST_CONDITIONS,
        description="Only posts in this month, day or hour, such as 2025-03-04T09, or a run, FIRST/LAST.",
    )
    theme: str | None = Field(
        default=None,
        max_length=1000,
        description=f"Only posts in the theme with this `id`, or in `{NO_THEME}`.",
    )
    theme_of: _Scope | None = Field(default=None, description=_SCOPE_HELP.format("theme"))
    concept: str | None = Field(
        default=None, min_length=1, max_length=300, description="Only the posts that count for this concept."
    )
    concept_of: list[_Scope] | None = Field(
        default=None,
        max_length=2,
        description=_SCOPE_HELP.format("concept") + " A second is the other side of a comparison.",
    )


class AskRequest(Selecting, extra="forbid", json_schema_extra=_EXAMPLES):
    question: str
    tweet: str | None = Field(default=None, description=_TWEET_HELP)
    post_id: str | int | None = Field(default=None, description="The id of a stored post to ask about.")
    limit: int = Field(default=3, ge=1, le=200, description="How many answers at most.")
    min_score: float | None = Field(default=None, ge=0, le=1, description="Leave out less sure answers.")


class EstimateRequest(Selecting, extra="forbid", json_schema_extra={"examples": [{"labels": [_LABELLED]}]}):
    labels: list[dict[str, Any]] = Field(description="The sample's rows, each with an `id` and a label.")
    label_column: str = Field(default="label", description="The key of a row's label.")
    predicted: str | None = Field(default=None, description="A stored field of a classifier's labels.")
    seed: int | None = Field(
        default=None, ge=0, le=2**53, description="The sample's seed, if the rows do not tell it."
    )


@dataclass
class Hashtags:
    hashtags: list[HashtagCount]


@dataclass
class Quote:
    id: str | None
    author: str | None
    text: str | None


@dataclass
class Post:
    """`created_at` is UTC. `reply_to` is the parent's id, and `links` are expanded addresses."""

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
    reply_to: str | None = None
    quote: Quote | None = None
    links: list[str] | None = None
    chat: str | None = None


@dataclass
class Posts:
    posts: list[Post]
    total: int


@dataclass
class Sample(Posts):
    seed: int
    note: str | None = None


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


@dataclass(kw_only=True)
class KeyedPost(FoundPost):
    """`key` names the post even if others have its id."""

    key: str


@dataclass(kw_only=True)
class ThreadPost(KeyedPost):
    depth: int


@dataclass
class Thread:
    """Each post is followed by its replies. The one asked for is at `position` among the `total`."""

    posts: list[ThreadPost]
    total: int
    position: int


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
    """`unassigned` posts fit no theme."""

    posts: int
    texts: int
    sampled: int
    unassigned: int
    undated: int
    interval: results.Interval
    themes: list[Theme]


@dataclass(frozen=True)
class Dispute(brief.Dispute):
    """The post at that `position` is denied `by` a reply or a later post."""

    by: FoundPost  # type: ignore[assignment]


@dataclass(frozen=True)
class Brief(results.Brief):
    """`note` says why there are no `figures`."""

    posts: list[FoundPost]  # type: ignore[assignment]
    disputes: list[Dispute]  # type: ignore[assignment]


@dataclass(frozen=True)
class Estimates(results.Estimates):
    """`note` names the rows that were left out, and doubts about the sample."""

    note: str | None = None


@dataclass(frozen=True)
class View(answering.View):
    """A theme of the posts on a subject. In a comparison, it is of one `side`."""

    examples: list[FoundPost]  # type: ignore[assignment]


@dataclass(frozen=True)
class SourcedAnswer(answering.SourcedAnswer):
    """`sure` is false if the posts probably do not say. An answer about many posts has `counts` or `views`.
    Its `command` lacks `--store`, and is null if the selection has a theme or a concept."""

    views: list[View] = field(default_factory=list)  # type: ignore[assignment]


@dataclass(frozen=True)
class Answer(answering.Answer):
    """A line of `tkr answer`. Its `command` lacks `--store`."""

    views: list[View] = field(default_factory=list)  # type: ignore[assignment]
    near: list[str] | None = None


@dataclass
class Answers:
    """Best first; none if the posts hold no answer. Without a sure answer, `cause` says why."""

    question: str
    answers: list[SourcedAnswer]
    cause: answering.Cause | None = None
    note: str | None = None
    near: list[str] | None = None


@dataclass
class Health:
    """`waiting` counts questions in the queue. `settled` is false during a write to the store, and
    `revision` differs after one. `timezone` is that of a request that names none."""

    status: Literal["ok", "failed"]
    model: ModelState
    error: str | None
    waiting: int
    posts: int
    hashtags: int
    settled: bool
    revision: str
    timezone: str


@dataclass
class Failure:
    """`near` comes with an unknown hashtag, and `choices` with an id that several posts have."""

    error: str
    near: list[str] | None = None
    choices: list[KeyedPost] | None = None
