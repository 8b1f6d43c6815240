"""What is forgotten for good, kept as marks: hashes of a post's key, of its text, or of its author.

A note for each mark lists the requests that set it, and one for each request lists its marks, so that a
request can be undone. Requests are hashes too.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from tkr_search.indexing.forgetting.retweets import keys_of, signs_of_original, signs_of_retweet
from tkr_search.indexing.post import AnalyzedPost, Post, digest
from tkr_search.indexing.stores.labels import RETWEET_MARKER, author_key
from tkr_search.indexing.stores.protocol import Writer

_IN_USE = "marks"


def of_key(key: str) -> str:
    return digest("key", key)


def of_author(author: str) -> str:
    return digest("author", author_key(author))


def of_anyone_called(name: str) -> str:
    return digest("called", author_key(name))


def of_post(post: Post) -> list[str]:
    """Its key, and its text in each form in which a retweet could carry it."""
    return [*map(of_key, keys_of(post)), *(digest(*sign) for sign in signs_of_original(post))]


def _has_a_shared_name(post: Post) -> bool:
    """Telegram shows a name that anyone may take, and a bare Mastodon name recurs on other hosts."""
    is_bare = any(alias.startswith(f"{post.author}@") for alias in post.aliases)
    return is_bare or (bool(post.aliases) and post.key.startswith("telegram:"))


def _borne_by(post: Post) -> Iterator[str]:
    yield from map(of_key, filter(None, [post.key, post.repost_of]))
    yield from map(of_author, [*post.aliases, *RETWEET_MARKER.findall(post.text)])
    if post.author:
        yield of_anyone_called(post.author) if _has_a_shared_name(post) else of_author(post.author)
    yield from (digest(*sign) for sign in signs_of_retweet(post))


def are_forgotten(writer: Writer, batch: Sequence[AnalyzedPost]) -> list[bool]:
    if not writer.recall([_IN_USE]):
        return [False] * len(batch)
    marks = [list(_borne_by(post)) for post, _ in batch]
    known = writer.recall(list({mark for own in marks for mark in own}))
    return [any(mark in known for mark in own) for own in marks]


def remember(writer: Writer, marks_by_request: Mapping[str, Collection[str]]) -> None:
    links = [(f"request-{request}", mark) for request, marks in marks_by_request.items() for mark in marks]
    names = {name for link in links for name in link}
    notes = {name: set[str]() for name in names} | {
        name: set(note) for name, note in writer.recall([*names]).items()
    }
    for request, mark in links:
        notes[request].add(mark)
        notes[mark].add(request)
    writer.remember({_IN_USE: ["yes"]} | {name: sorted(note) for name, note in notes.items()})


def undo(writer: Writer, requests: Iterable[str]) -> set[str]:
    """Returns those of the requests that had been made."""
    made = writer.recall([f"request-{request}" for request in requests])
    marks = writer.recall(list({mark for own in made.values() for mark in own}))
    writer.remember({mark: [each for each in note if each not in made] for mark, note in marks.items()})
    writer.remember({request: [] for request in made})
    return {request.removeprefix("request-") for request in made}
