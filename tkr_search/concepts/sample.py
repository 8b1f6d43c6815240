"""A sample of a selection's distinct texts."""

from contextlib import closing
from itertools import groupby, islice
from operator import itemgetter
from typing import NamedTuple

from tkr_search.indexing.post import Analysis, Post
from tkr_search.indexing.stores.protocol import Selection, Store
from tkr_search.indexing.text.cleanup import clean
from tkr_search.indexing.text.signature import without_signature

_LONGEST_WORDING = 1000


class Text(NamedTuple):
    """One distinct text.

    `post` stands for all the `posts` that have the text. `wording` is its opening, cleaned.
    """

    post: Post
    analysis: Analysis
    posts: int
    wording: str


def _precedence(post: Post) -> tuple[str, bool, str]:
    return post.created_at or "undated", post.text.startswith("RT "), post.key


def sample_texts(store: Store, selection: Selection, size: int) -> list[Text]:
    """Up to `size` distinct texts at random, the same ones each time, each as its earliest post."""
    texts = []
    with closing(store.by_text(selection)) as found:
        for analysis, group in islice(groupby(found, key=itemgetter(1)), size):
            (first, _), posts = next(group), 1
            for post, _ in group:
                first, posts = min(first, post, key=_precedence), posts + 1
            texts.append(
                Text(first, analysis, posts, without_signature(clean(first.text))[:_LONGEST_WORDING])
            )
    return texts
