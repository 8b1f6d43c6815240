"""Threads: the post that an id names, the posts above it, and the whole conversation.

A store keeps only the id that each reply names, so posts may come in any order. Which post that id means is
decided here, by `_parent_among`, whether the walk goes up or down.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from tkr_search.found import FoundPost
from tkr_search.indexing import ids
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import ROUNDED_ID, Post
from tkr_search.indexing.stores.labels import KNOWN_AS, REPLY_TO, id_label
from tkr_search.indexing.stores.protocol import Store
from tkr_search.tables import Listing


class UnknownPost(TkrError):
    """No stored post has the id."""


class AmbiguousPost(TkrError):
    """Several `posts` have the id."""

    def __init__(self, id: str, posts: Sequence[FoundPost]) -> None:
        super().__init__(
            f"{len(posts):,} different posts have the id {id}. "
            f"Name the one that you mean by its key: {ids.choices_in_words(posts)}."
        )
        self.posts = posts


@dataclass(frozen=True, eq=False)
class ThreadPost(FoundPost):
    """A post in its thread. The first has `depth` 0, and a reply one more than its parent."""

    depth: int = 0

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"depth": self.depth}


class Thread(Listing[ThreadPost]):
    """A conversation as it is read: each post is followed by its replies, the oldest first. The post that was
    asked for is at `position`."""

    def __init__(self, posts: Iterable[ThreadPost], key: str) -> None:
        super().__init__(posts)
        self.position = next((at for at, post in enumerate(self) if post.key == key), 0)


def find_post(store: Store, id: str, text: str | None = None) -> FoundPost:
    """The stored post with that id or key; of several, the one with that `text`.

    Raises UnknownPost or AmbiguousPost.
    """
    plain = ids.plain_id(id)
    bare = plain[3:] if ids.reddit_kind(plain) else plain
    spellings = {id, plain, bare, ids.other_spelling(plain), f"x{plain}", f"{plain}.0"}
    found = _look_up(store, spellings, [id_label(KNOWN_AS, bare)], {plain})
    posts = (
        [post for post in found if post.key == plain]
        or [post for post in found if post.id in (id, plain)]
        or [post for post in found if _are_of_one_kind(plain, post)]
    )
    if not posts:
        raise UnknownPost(f"No post has the id {plain[:200]!r}; `tkr search` shows each post's id.")
    posts = [post for post in posts if post.text == text] or posts
    vouched = [post for post in posts if post.platform_id]
    if len(vouched) == 1 and ids.LONG_ID.fullmatch(plain) and ids.is_telling_id(plain):
        return vouched[0]
    if post := _the_one(posts):
        return post
    raise AmbiguousPost(plain, sorted(posts, key=_oldest_first))


def ancestors(store: Store, post: Post, limit: int | None = None) -> list[FoundPost]:
    """The stored posts above this one, its parent first and the thread's first post last.

    It costs a look-up for each. Where replies form a circle, the oldest of them counts as the first post.
    """
    chain: list[FoundPost] = []
    places = {post.key: 0}
    for parent in islice(_parents_in_turn(store, post), limit):
        if parent.key in places:
            circle = [post, *chain][places[parent.key] :]
            return chain[: places[min(circle, key=_oldest_first).key]]
        chain.append(parent)
        places[parent.key] = len(chain)
    return chain


def thread_of(store: Store, post: FoundPost) -> Thread:
    """The whole conversation that a stored post is part of."""
    first = [post, *ancestors(store, post)][-1]
    replies: dict[str, list[FoundPost]] = {}
    level = [first]
    while level:
        below = direct_replies(store, level)
        replies |= {key: [each for each in own if each.key != first.key] for key, own in below.items()}
        level = [reply for key in below for reply in replies[key]]
    return Thread(_in_reading_order(first, replies), post.key)


def direct_replies(store: Store, posts: Sequence[Post]) -> dict[str, list[FoundPost]]:
    """The stored replies to each of the posts that has any, by its key, the oldest first."""
    keys, names = {each.key for each in posts}, {name for each in posts for name in ids.own_names(each)}
    naming = sorted(_look_up(store, labels=[id_label(REPLY_TO, name) for name in names]), key=_oldest_first)
    replies = defaultdict(list)
    for reply, parent in zip(naming, _parents(store, naming), strict=True):
        if parent and parent.key in keys:
            replies[parent.key].append(reply)
    return dict(replies)


def _in_reading_order(first: FoundPost, replies: dict[str, list[FoundPost]]) -> Iterator[ThreadPost]:
    waiting = [(first, 0)]
    while waiting:
        post, depth = waiting.pop()
        yield ThreadPost(**vars(post), depth=depth)
        waiting += ((each, depth + 1) for each in replies.pop(post.key, [])[::-1])


def _oldest_first(post: Post) -> tuple[bool, str, int, str, str]:
    return not post.created_at, post.created_at or "", len(post.id), post.id, post.key


def _look_up(
    store: Store, own_ids: Collection[str] = (), labels: Collection[str] = (), keys: Collection[str] = ()
) -> list[FoundPost]:
    return [FoundPost.from_post(*each) for each in store.look_up(own_ids, keys, labels)]


def _parents_in_turn(store: Store, post: Post) -> Iterator[FoundPost]:
    while parent := _parents(store, [post])[0]:
        yield (post := parent)


def _parents(store: Store, replies: Sequence[Post]) -> list[FoundPost | None]:
    """Each post's stored parent, or None."""
    names = {name for reply in replies if (name := ids.parent_name(reply))}
    if not names:
        return [None] * len(replies)
    names.update(name for reply in replies if reply.table for name in ids.own_names(reply))
    named = defaultdict(list)
    for post in _look_up(store, names, [id_label(KNOWN_AS, name) for name in names]):
        for name in ids.own_names(post):
            named[name].append(post)
    return [_parent_among(reply, named) for reply in replies]


def _parent_among(reply: Post, named: dict[str, list[FoundPost]]) -> FoundPost | None:
    """The post that a reply means, out of those `named` so; None if there is none, or no telling which."""
    id, platform = reply.reply_to or "", ids.platform_of(reply)
    if "+" in id and ROUNDED_ID.fullmatch(id):
        return None
    posts = [post for post in named.get(ids.parent_name(reply) or "", ()) if _are_of_one_kind(id, post)]
    near = [post for post in posts if ids.platform_of(post) == platform]
    if not near and ids.LONG_ID.fullmatch(id):  # a table may hold a platform's posts without saying so
        near = [post for post in posts if not (platform and post.platform_id)]
    elif reply.table:
        # A table that also has the reply's own id numbers its rows for itself.
        apart = {post.table for name in ids.own_names(reply) for post in named.get(name, ())} - {None}
        others = [post for post in near if post.table not in apart]
        near = [post for post in near if post.table == reply.table] or others
    if len(near) > 1:
        near = [post for post in near if not _is_later(post, reply)]
    parent = _the_one(near)
    return parent if parent and parent.key != reply.key else None


def _are_of_one_kind(id: str, post: Post) -> bool:
    """False if one is a Reddit comment and the other a submission, which are numbered apart."""
    own = ids.reddit_kind(post.id) or ids.reddit_kind(post.key.removeprefix(ids.key_opening(post)))
    return not own or ids.reddit_kind(id) in (None, own)


def _is_later(post: Post, other: Post) -> bool:
    return bool(post.created_at and other.created_at and post.created_at > other.created_at)


def _the_one(posts: Sequence[FoundPost]) -> FoundPost | None:
    """The only post, or one of several that are versions of it: they have its author, time and place."""
    origins = {
        (post.author, post.created_at, post.chat)
        if post.author and post.created_at and not (post.platform_id or ROUNDED_ID.fullmatch(post.id))
        else post.key
        for post in posts
    }
    return min(posts, key=_oldest_first) if len(origins) == 1 else None
