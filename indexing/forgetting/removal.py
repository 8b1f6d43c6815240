"""Removing the posts that a user names, with their retweets."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import shorten

import regex

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.forgetting import marks, traces
from tkr_search.indexing.forgetting.marks import BY_NOTICE, FOR_GOOD, FOR_NOW
from tkr_search.indexing.forgetting.retweets import labelled, find_retweets
from tkr_search.indexing.post import ROUNDED_ID, Post
from tkr_search.indexing.stores.accounts import OWN_NAMES, all_account_names
from tkr_search.indexing.stores.labels import REPOSTED, author_key, by_account
from tkr_search.indexing.stores.protocol import Store, Writer

_AROUND_AN_ID = regex.compile(r"""^[\s"'“”‘’]+|[\s"'“”‘’,]+$|\p{Cf}""")
_GUARDED_LONG_NUMBER = re.compile(r"x?(\d{10,})(?:\.0)?")  # as R and spreadsheets write one
_ROW_NUMBER = re.compile(r"\d{1,9}(?:\.0)?")
_SHORTEST_UNIQUE_ID = 15
_MOST_CHOICES = 10


@dataclass(frozen=True)
class Forgotten:
    """The numbers of posts `removed` and of `retweets` that went with them, and the ids and authors that no
    post had."""

    removed: int
    retweets: int
    not_found: list[str]


@dataclass
class Request:
    """What one id, author or deletion notice stands for.

    `stored` are its posts in the store, and `kept_out` those that came later. `keys` are of posts, and
    `names` of an author. It also sets the `other_marks`.
    """

    stored: list[Post] = field(default_factory=list)
    kept_out: list[Post] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    other_marks: set[str] = field(default_factory=set)

    def all_marks(self) -> set[str]:
        of_posts = (mark for post in (*self.stored, *self.kept_out) for mark in marks.set_by(post))
        return {
            *self.other_marks,
            *map(marks.of_key, self.keys),
            *map(marks.of_author, self.names),
            *of_posts,
        }


def carry_out(store: Store, writer: Writer, requests: Mapping[str, Request]) -> tuple[int, int]:
    """Returns the numbers of posts and of retweets removed. The marks are set first and the originals go
    last, so that after a kill the same request finds all that is left."""
    posts = {post.key: post for each in requests.values() for post in each.stored}
    originals = [*posts.values(), *(post for each in requests.values() for post in each.kept_out)]
    found = [
        *find_retweets(store, originals, {key for each in requests.values() for key in each.keys}),
        *labelled(store, [REPOSTED], {name for each in requests.values() for name in each.names}),
    ]
    retweets = {post.key: post for post in found if post.key not in posts}
    if originals or retweets or not all(name.startswith(BY_NOTICE) for name in requests):
        traces.note_to_wipe(writer, requests, has_removed=bool(posts or retweets))
    marks.remember(writer, {name: each.all_marks() for name, each in requests.items()})
    writer.remove(retweets.values())
    writer.remove(posts.values())
    return len(posts), len(retweets)


def _plain_id(given: str) -> str:
    """Without what pasting, R and spreadsheets add to an id. "x12" and "1.0" may be ids as they are."""
    plain = _AROUND_AN_ID.sub("", given)
    return number[1] if (number := _GUARDED_LONG_NUMBER.fullmatch(plain)) else plain


def _as_key(given: str) -> str:
    """The key of the post, if the id is a platform's or is itself a key."""
    return f"twitter:{plain}" if (plain := _plain_id(given)).isdigit() else plain


def _other_spelling(id: str) -> str:
    """A row number with the ".0" of a spreadsheet, or without it."""
    return (id[:-2] if id.endswith(".0") else f"{id}.0") if _ROW_NUMBER.fullmatch(id) else id


def _id_hash(given: str) -> str:
    return marks.of_key(_as_key(given))


def _require_one_post(id: str, posts: list[Post]) -> None:
    """Posts under one id are versions of one post if no other could have that id, or if they have the same
    author and time."""
    is_unique = len(id) >= _SHORTEST_UNIQUE_ID and not ROUNDED_ID.fullmatch(id)
    origins = {
        (post.author, post.created_at) if post.author and post.created_at else post.key for post in posts
    }
    if len(origins) > 1 and not is_unique:
        choices = "; ".join(
            f"{post.key} ({post.author or 'no author'}: {shorten(post.text, 40, placeholder='…')})"
            for post in posts[:_MOST_CHOICES]
        )
        raise TkrError(
            f"{len(posts):,} different posts have the id {id}, so nothing was removed. "
            f"Name the one that you mean by its key: {choices}."
        )


def _requests_by_id(store: Store, writer: Writer, ids: Collection[str]) -> dict[str, Request]:
    plain = {given: _plain_id(given) for given in ids}
    spellings = {form for id in plain.values() for form in (id, _other_spelling(id), f"x{id}", f"{id}.0")}
    by_name = defaultdict(list)
    for post in store.find({*ids, *spellings}, {*plain.values(), *map(_as_key, ids)}):
        for name in {_plain_id(post.id), post.key, post.key.removeprefix("twitter:")}:
            by_name[name].append(post)
    earlier = writer.recall([kind + _id_hash(given) for given in ids for kind in (FOR_GOOD, FOR_NOW)])
    requests = {}
    for given, id in plain.items():
        held = earlier.get(FOR_NOW + _id_hash(given), [])
        is_repeated = bool(held) or FOR_GOOD + _id_hash(given) in earlier
        posts = by_name[id] or ([] if is_repeated else by_name[_other_spelling(id)])
        _require_one_post(id, posts)
        requests[given] = request = Request(posts, other_marks=set(() if posts else held))
        if not (posts or is_repeated):  # its post may yet come, but every file has the same row numbers
            request.keys = {_as_key(given)}
            if not (_ROW_NUMBER.fullmatch(id) or ROUNDED_ID.fullmatch(id)):
                request.other_marks = {marks.of_id(id)}
    return requests


def _require_one_person(author: str, posts: list[Post]) -> None:
    """The posts under a name are one person's if their other names, such as numbers, link them."""
    people: list[set[str]] = []
    for post in posts:
        if post.aliases and author_key(post.author or "") == author_key(author):
            linked = [each for each in people if not each.isdisjoint(post.aliases)]
            people = [each for each in people if each not in linked] + [set(post.aliases).union(*linked)]
    if len(people) > 1:
        raise TkrError(f"{author} could be {' or '.join(sorted(map(min, people))[:5])}; name one.")


def _request_by_author(store: Store, writer: Writer, author: str) -> Request:
    earlier = writer.recall([kind + marks.of_author(author) for kind in (FOR_GOOD, FOR_NOW)])
    is_someone = bool(earlier) or store.has_label(by_account([REPOSTED], [author]))
    names = all_account_names(store, [author], may_lack_host=not is_someone)
    posts = list(labelled(store, OWN_NAMES, names))
    _require_one_person(author, posts)
    others = earlier.get(FOR_NOW + marks.of_author(author), [])
    if not (posts or earlier):
        others = [marks.of_anyone_called(author)]
    return Request(posts, names=names, other_marks=set(others))


def forget(store: Store, ids: Sequence[str], authors: Sequence[str], for_good: bool) -> Forgotten:
    """Removes nothing if an id or an author is ambiguous."""
    kind = FOR_GOOD if for_good else FOR_NOW
    with store.writer() as writer:
        by_id = _requests_by_id(store, writer, ids)
        by_author = {author: _request_by_author(store, writer, author) for author in authors}
        requests = {kind + _id_hash(id): each for id, each in by_id.items()}
        requests |= {kind + marks.of_author(author): each for author, each in by_author.items()}
        for post in () if for_good else [post for each in by_author.values() for post in each.stored]:
            requests.setdefault(FOR_NOW + _id_hash(post.id), Request()).stored.append(post)
        removed, retweets = carry_out(store, writer, requests)
    traces.wipe(store)
    missing = [name for name, each in (*by_id.items(), *by_author.items()) if not each.stored]
    return Forgotten(removed, retweets, missing)


def allow_again(store: Store, ids: Sequence[str], authors: Sequence[str]) -> list[str]:
    """Undoes a forgetting or a deletion notice. Returns the ids and authors that had been kept out."""
    hashes = {id: _id_hash(id) for id in ids} | {author: marks.of_author(author) for author in authors}
    traces.wipe(store)  # it needs the marks
    with store.writer() as writer:
        undone = marks.undo(
            writer, [kind + each for each in hashes.values() for kind in (FOR_GOOD, BY_NOTICE)]
        )
    return [
        name for name, each in hashes.items() if not undone.isdisjoint([FOR_GOOD + each, BY_NOTICE + each])
    ]
