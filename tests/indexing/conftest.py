"""Every post in these tests is invented, except where a test asks for `shared_data`."""

import json
from typing import NamedTuple

import pytest

from tkr_search.indexing.files import ReadOptions, Skip
from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.post import Post


class Result(NamedTuple):
    posts: list[Post]
    skips: list[Skip]

    @property
    def texts(self):
        return [post.text for post in self.posts]

    @property
    def bare(self):
        """The posts without their fields and other details."""
        return [Post(*post.parts) for post in self.posts]

    @property
    def faults(self):
        return [(skip.reason, skip.line) for skip in self.skips]


@pytest.fixture
def write(tmp_path):
    """Writes bytes, text, or a list of objects as JSON Lines."""

    def write(content, name="posts.jsonl"):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read_path():
    def read_path(path, **options):
        items = list(read_posts([path], ReadOptions(**options)))
        return Result(*([item for item in items if isinstance(item, kind)] for kind in (Post, Skip)))

    return read_path


@pytest.fixture
def read(write, read_path):
    return lambda content, name="posts.jsonl", **options: read_path(write(content, name), **options)
