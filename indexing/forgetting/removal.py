"""Removing the posts that a user or a deletion notice names."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Self

import regex

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.forgetting import marks
from tkr_search.indexing.forgetting.retweets import labelled, retweets_of
from tkr_search.indexing.post import Post
from tkr_search.indexing.stores.accounts import OWN_NAMES, names_of
from tkr_search.indexing.stores.labels import REPOSTED, author_key
from tkr_search.indexing.stores.protocol import Store

_AROUND_AN_ID = regex.compile(r"""^[\s"'“”‘’]+|[\s"'“”‘’,]+$|\p{Cf}""")
_log = logging.getLogger("tkr")


class Forgotten(int):
    """The number of posts removed, without the `retweets` that went with them. `not_found` has the ids and
    authors that no post had."""

    retweets: int
    not_found: list[str]

    def __new__(cls, removed: int, retweets: int = 0, not_found: Iterable[str] = ()) -> Self:
        result = super().__new__(cls, removed)
        result.retweets, result.not_found = retweets, list(not_found)
        return result

    def as_json(self) -> dict[str, object]:
        return {"removed": int(self), **vars(self)}


def _plain_id(given: str) -> str:
    """Without what spreadsheets, pandas, R and pasting add to an id."""
    return regex.sub(r"^x?(\d+)(?:\.0)?$", r"\1", _AROUND_AN_ID.sub("", given))


def _key(given: str) -> str:
    """The key of the post, if the id is a platform's."""
    return f"twitter:{plain}" if (plain := _plain_id(given)).isdigit() else plain


def _posts_by_id(store: Store, ids: Collection[str]) -> dict[str, list[Post]]:
    plain = set(map(_plain_id, ids))
    spellings = {*ids, *plain, *(form for id in plain if id.isdigit() for form in (f"{id}.0", f"x{id}"))}
    found = defaultdict(list)
    for post in store.find(spellings, list(map(_key, ids))):
        for name in {_plain_id(post.id), post.key, post.key.removeprefix("twitter:")}:
            found[name].append(post)
    return {id: found[_plain_id(id)] for id in ids}


def _require_one_person(author: str, posts: list[Post]) -> None:
    """The posts under a name are one person's if their other names, such as numbers, link them."""
    people: list[set[str]] = []
    for post in posts:
        if post.aliases and author_key(post.author or "") == author_key(author):
            linked = [each for each in people if not each.isdisjoint(post.aliases)]
            people = [each for each in people if each not in linked] + [set(post.aliases).union(*linked)]
    if len(people) > 1:
        raise TkrError(f"{author} could be {' or '.join(sorted(map(min, people))[:5])}; name one.")


def forget(store: Store, ids: Sequence[str], authors: Sequence[str], for_good: bool) -> Forgotten:
    """Retweets go first, so that after a kill the same request still finds those that are left."""
    with store.writer() as writer:
        by_id = _posts_by_id(store, ids)
        names = {author: names_of(store, [author]) for author in authors}
        by_author = {author: list(labelled(store, OWN_NAMES, own)) for author, own in names.items()}
        for author, own in by_author.items():
            _require_one_person(author, own)
        posts = {post.key: post for own in (*by_id.values(), *by_author.values()) for post in own}
        found = [*retweets_of(store, posts.values(), list(map(_key, ids)))]
        found += labelled(store, [REPOSTED], {name for own in names.values() for name in own})
        retweets = {post.key: post for post in found if post.key not in posts}
        if for_good:
            of_ids = {
                marks.of_key(_key(id)): [marks.of_key(_key(id)), *_marks_of(own)] for id, own in by_id.items()
            }
            of_authors = {
                marks.of_author(author): [
                    *map(marks.of_author, names[author]),
                    *(_marks_of(own) or [marks.of_anyone_called(author)]),
                ]
                for author, own in by_author.items()
            }
            marks.remember(writer, of_ids | of_authors)
        writer.remove(retweets.values())
        writer.remove(posts.values())
    scrub(store)
    missing = [name for name, own in (*by_id.items(), *by_author.items()) if not own]
    return Forgotten(len(posts), len(retweets), missing)


def _marks_of(posts: list[Post]) -> list[str]:
    return [mark for post in posts for mark in marks.of_post(post)]


def allow_again(store: Store, ids: Sequence[str], authors: Sequence[str]) -> list[str]:
    """Undoes a forgetting for good. Returns the ids and authors that had been forgotten so."""
    requests = {marks.of_key(_key(id)): id for id in ids} | {marks.of_author(name): name for name in authors}
    with store.writer() as writer:
        undone = marks.undo(writer, requests)
    return [name for request, name in requests.items() if request in undone]


def apply_deletions(store: Store, keys: Collection[str]) -> int:
    """Returns the number of posts removed, retweets among them."""
    with store.writer() as writer:
        posts = store.find(keys=keys)
        gone = {post.key: post for post in (*retweets_of(store, posts, keys), *posts)}
        writer.remove(gone.values())
    return len(gone)


def scrub(store: Store) -> None:
    if obstacle := store.scrub():
        _log.warning(
            "The posts are removed, but their bytes are still in the store's files. %s "
            "Then run `tkr forget` again, with any id.",
            obstacle,
        )
