"""A post as a store takes it. Workers make these, so that the one process that writes has little to do."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from tkr_search.indexing.post import PARTS, Analysis, Former, Post
from tkr_search.indexing.stores.labels import post_labels

_TIME = PARTS.index("created_at")


def as_json(value: object) -> str:
    return orjson.dumps(value).decode()


def split_list(joined: str) -> tuple[str, ...]:
    return tuple(joined.split("\t")) if joined else ()


def to_values(post: Post) -> tuple[Any, ...]:
    """The post's parts, and then its details as JSON."""
    return (*post.parts, as_json(post.details))


def to_post(values: Sequence[Any]) -> Post:
    return Post.from_stored(values[:6], orjson.loads(values[6]))


class Row(NamedTuple):
    """A post and its analysis in plain values, which pass between processes quickly.

    `hashtags` and `concepts` are joined by tabs.
    """

    key: str
    values: tuple[Any, ...]
    labels: list[str]
    fingerprint: str
    hashtags: str
    concepts: str
    terms: str
    former: tuple[str, frozenset[str]] | None

    @classmethod
    def of(cls, post: Post, analysis: Analysis) -> "Row":
        fingerprint, hashtags, concepts, terms = analysis
        return cls(
            *(post.key, to_values(post), post_labels(post)),
            *(fingerprint, "\t".join(hashtags), "\t".join(concepts), terms),
            post.former and (post.former.key, post.former.taken_fields),
        )

    @property
    def is_dated(self) -> bool:
        return self.values[_TIME] is not None

    def post(self) -> Post:
        post = to_post(self.values)
        return replace(post, former=Former(*self.former)) if self.former else post

    def analysis(self) -> Analysis:
        return Analysis(self.fingerprint, split_list(self.hashtags), split_list(self.concepts), self.terms)

    def with_post(self, post: Post) -> "Row":
        """The row of another post that has the same text."""
        return Row.of(post, self.analysis())
