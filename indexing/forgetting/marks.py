"""What is forgotten for good, kept as marks: hashes of a post's key, of its text, or of its author.

A note for each mark lists the requests that set it, and one for each request lists its marks, so that a
request can be undone. Requests are hashes too.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from tkr_search.indexing.forgetting.retweets import is_retweet, passed_on
from tkr_search.indexing.post import AnalyzedPost, Post, digest
from tkr_search.indexing.stores.labels import author_key
from tkr_search.indexing.stores.protocol import Writer
from tkr_search.indexing.text.cleaning import clean

_IN_USE = "marks"
_CUT_BETWEEN = (60, 280)  # a retweet that an API cut short keeps about so many characters


def of_key(key: str) -> str:
    return digest("key", key)


def of_author(author: str) -> str:
    return digest("author", author_key(author))


def of_original(post: Post) -> list[str]:
    """Its key, and its text in each length at which a retweet could carry it."""
    text = "" if is_retweet(post) else clean(post.text)
    ends = [at for at in range(_CUT_BETWEEN[0], min(len(text), _CUT_BETWEEN[1])) if text[at] == " "]
    return [of_key(post.key), *(digest("text", text[:end]) for end in (*ends, len(text)) if end)]


def _borne_by(post: Post) -> Iterator[str]:
    yield from map(of_key, filter(None, [post.key, post.repost_of]))
    yield from map(of_author, filter(None, [post.author, *post.aliases]))
    for name, carried, _ in passed_on(post):
        yield from (of_author(name), digest("text", carried))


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
