"""The tools, and the limits on their replies. An assistant reads their docstrings to choose among them."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

import orjson
from pydantic import Field

from tkr_search.corpus import Corpus
from tkr_search.indexing.errors import TkrError
from tkr_search.results import to_json
from tkr_search.selection import Conditions
from tkr_search.themes import too_few

if TYPE_CHECKING:
    from tkr_search.answerer import Answerer

Result = dict[str, Any]
LONGEST_TEXT = 600
_MOST_FIELDS, _MOST_EVIDENCE, _MOST_PERIODS, _MOST_LINKS = 15, 5, 100, 5
_THEMES_IN_FULL = 30
_POST_KEYS = ("id", "text", "author", "created_at", "reply_to", "depth", "answer", "score")


def _excerpt(text: str, around: int = 0) -> str:
    start = max(0, min(around - LONGEST_TEXT // 2, len(text) - LONGEST_TEXT))
    return "…" * bool(start) + text[start : start + LONGEST_TEXT] + "…" * (start + LONGEST_TEXT < len(text))


def _short_post(post: dict[str, Any]) -> dict[str, Any]:
    kept = {name: post[name] for name in _POST_KEYS if name in post}
    fields = {
        name: _excerpt(value) if isinstance(value, str) else value
        for name, value in post.get("fields", {}).items()
    }
    kept |= {"quote": _shortened(post["quote"])} if post.get("quote") else {}
    kept |= {"links": _shortened(post["links"][:_MOST_LINKS])} if post.get("links") else {}
    kept |= {"fields": dict(list(fields.items())[:_MOST_FIELDS])} if fields else {}
    return kept | {"text": _excerpt(post["text"], post.get("start") or 0)}


def _shortened(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_shortened, value))
    if not isinstance(value, dict):
        return _excerpt(value) if isinstance(value, str) else value
    if "created_at" in value:
        return _short_post(value)
    if ("sure" in value and not value["items"]) or ("last_time" in value and "posts" in value):
        value |= {"posts": value["posts"][:_MOST_EVIDENCE], "supporting_posts": len(value["posts"])}
    return {name: each if name == "methods" else _shortened(each) for name, each in value.items()}


def short_reply(result: object) -> dict[str, Any]:
    """The result as JSON values, with long texts and lists of posts cut to spare the assistant's context."""
    return _shortened(orjson.loads(to_json(result)))


def _up_to(most: int, description: str) -> Any:
    return Field(ge=1, le=most, description=description)


class Tools:
    """One method for each tool. The server replaces `selected` with the arguments that select posts."""

    def __init__(self, corpus: Corpus, load: Callable[[], "Answerer"]) -> None:
        self._corpus, self._load = corpus, load
        self._using_models = threading.Lock()

    @cached_property
    def _answerer(self) -> "Answerer":
        return self._load()

    def search(
        self,
        selected: Conditions,
        limit: Annotated[int, _up_to(50, "How many posts.")] = 10,
        offset: Annotated[int, Field(ge=0, description="How many to skip.")] = 0,
        copies: Annotated[
            bool, Field(description="False gives one of each text's retweets and copies.")
        ] = True,
        broad: Annotated[
            bool, Field(description="Rank by the query's topic, whichever words posts use.")
        ] = False,
        sort: Annotated[str, Field(description="best, newest, oldest, or a field of numbers.")] = "best",
    ) -> Result:
        """Read posts. Use it to check a claim or to quote. A post must meet all of `query`, so try OR or
        `broad` if few do. `total` counts all that match; for a broad search it is no count of the topic."""
        with self._using_models if broad else nullcontext():
            found = self._corpus.search(
                limit=limit, offset=offset, copies=copies, broad=broad, sort=sort, **selected
            )
        return {"total": found.total, "posts": found}

    def thread(
        self,
        id: Annotated[str, Field(description="The id of any of its posts.")],
        limit: Annotated[int, _up_to(50, "How many posts.")] = 20,
        offset: Annotated[int, Field(ge=0, description="How many to skip.")] = 0,
    ) -> Result:
        """The conversation that a post is part of: its first post, and each reply after its parent. Use it to
        learn what a reply means. The post asked for is at `position` among the `total`; if it is not on this
        page, `leading_to_it` has it with the posts above it."""
        found = self._corpus.thread(id)
        page = {"total": len(found), "position": found.position, "posts": found[offset : offset + limit]}
        if offset or found.position < limit:
            return page
        latest_at_depth = {post.depth: post for post in found[: found.position + 1]}
        path = [latest_at_depth[depth] for depth in range(found[found.position].depth + 1)]
        return page | {"leading_to_it": path[-_MOST_EVIDENCE:]}

    def concepts(
        self,
        selected: Conditions,
        k: Annotated[int, _up_to(30, "How many concepts.")] = 8,
        examples: Annotated[int, Field(ge=0, le=2, description="Example posts for each.")] = 1,
    ) -> Result:
        """The names and words that set a hashtag, a search or any selection apart, and the hashtags that go
        with it. Use it for a quick idea of what it is about, or for words to search by."""
        return vars(self._corpus.concepts(k=k, examples=examples, **selected))

    def count(
        self,
        selected: Conditions,
        by: Annotated[
            str | list[str],
            Field(
                description="hour, day, month, author, mention, reposted, hashtag, language, domain, a "
                "field, or all. A list gives a cross-table."
            ),
        ],
        limit: Annotated[int, _up_to(500, "How many values; `values` says how many there are.")] = 50,
        sum: Annotated[str | None, Field(description="A field of numbers to add up, such as likes.")] = None,
    ) -> Result:
        """Exact numbers of posts by time, account, hashtag, language or a field. Use it for every "how many
        posts" and "who posted most"; never count search results. `missing` posts have no such value. A
        `share` is of all the posts selected."""
        return vars(self._corpus.count(by, limit, sum=sum, **selected))

    def sample(
        self,
        selected: Conditions,
        n: Annotated[int, _up_to(100, "How many posts.")] = 50,
        seed: Annotated[int, Field(ge=0, le=2**53, description="The same seed draws the same posts.")] = 0,
        offset: Annotated[int, Field(ge=0, le=10_000, description="How many to skip, to go on.")] = 0,
    ) -> Result:
        """A random sample of posts. For "what share of posts are about X", never count a keyword: label
        every post of a sample, and give the labels to `estimate`."""
        drawn = self._corpus.sample(offset + n, seed, **selected)
        return {"total": drawn.total, "seed": seed, "posts": drawn[offset:]}

    def estimate(
        self,
        selected: Conditions,
        labels: Annotated[
            list[dict[str, str | int | bool | None]],
            Field(description="For each sampled post, its `id` and `label`; and its `text` if ids repeat."),
        ],
        predicted: Annotated[
            str | None, Field(description="A stored field of a classifier's labels, to narrow the intervals.")
        ] = None,
        seed: Annotated[int | None, Field(ge=0, le=2**53, description="The sample's seed.")] = None,
    ) -> Result:
        """Each label's share of the posts, with a 95% interval from `low` to `high`. Select the posts as for
        `sample`. Report the interval, and say who gave the labels."""
        return vars(self._corpus.estimate(labels, predicted=predicted, seed=seed, **selected))

    def themes(
        self,
        selected: Conditions,
        n: Annotated[int | None, _up_to(30, "How many; by default, what suits.")] = None,
    ) -> Result:
        """Groups posts by what they are about, with each group's size and typical posts. `unassigned` posts
        fit none. Use it first on a collection that you do not know. It takes from seconds to a minute."""
        with self._using_models:
            found = self._corpus.themes(n, examples=2, **selected)
        themes = [
            {name: value for name, value in vars(each).items() if name != "trend"}
            | {"concepts": [one.concept for one in each.concepts]}
            for each in found.themes[:_THEMES_IN_FULL]
        ]
        themes += [
            {"theme": each.theme, "name": each.name, "posts": each.posts}
            for each in found.themes[_THEMES_IN_FULL:]
        ]
        shown = {name: value for name, value in vars(found).items() if name[0] != "_"}
        return shown | {"themes": themes, "notes": [] if themes else [too_few(found.posts)]}

    def brief(self, selected: Conditions, n: Annotated[int, _up_to(30, "How many posts.")] = 12) -> Result:
        """What happened under a hashtag, a search or any selection: telling posts in order of time, peaks,
        how reported figures changed, and the main accounts. Use it before you summarise an event, and do not
        repeat as fact a post that is in `disputes`."""
        with self._using_models:
            try:
                models: Answerer | bool = self._answerer
            except TkrError:
                models = False
            found = self._corpus.brief(n=n, models=models, **selected)
        busiest = sorted(found.timeline.periods, key=lambda each: -each.posts)[:_MOST_PERIODS]
        timeline = replace(found.timeline, periods=sorted(busiest, key=lambda each: each.period))
        return vars(found) | {
            "timeline": vars(timeline)
            | {"quieter_periods_left_out": len(found.timeline.periods) - len(busiest)}
        }

    def ask(
        self,
        selected: Conditions,
        question: Annotated[str, Field(description="One factual question, in English.")],
        tweet: Annotated[
            str | None, Field(description="A post to ask about, in place of the selection.")
        ] = None,
        post_id: Annotated[str | None, Field(description="The id of a stored post to ask about.")] = None,
    ) -> Result:
        """A short factual answer with the posts that give it. Use it for who, where, when and how many
        people or things. A question about many posts gets `counts` or `views` instead. If there is no
        answer, `notes` tell why. Even an answer marked `sure` can be wrong, so read its posts."""
        with self._using_models:
            return {"answers": self._answerer.ask(question, tweet, post_id=post_id, **selected)[:3]}
