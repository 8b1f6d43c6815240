"""Posts and analyses as rows."""

from collections.abc import Sequence
from typing import Any

import orjson

from tkr_search.indexing.post import PARTS, Analysis, Post
from tkr_search.indexing.stores.protocol import Hit

POST_COLUMNS = ", ".join(f"posts.{column}" for column in (*PARTS, "details"))


def as_json(value: object) -> str:
    return orjson.dumps(value).decode()


def split_list(joined: str) -> tuple[str, ...]:
    return tuple(joined.split("\t")) if joined else ()


def to_row(post: Post) -> tuple[Any, ...]:
    return (*post.parts, as_json(post.details))


def to_post(row: Sequence[Any]) -> Post:
    return Post.from_stored(row[:6], orjson.loads(row[6]))


def to_hit(row: Sequence[Any]) -> Hit:
    fingerprint, hashtags, concepts, terms, score = row[7:12]
    return Hit(
        to_post(row), Analysis(fingerprint.hex(), split_list(hashtags), split_list(concepts), terms), score
    )
