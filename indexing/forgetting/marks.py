"""What is forgotten, kept as marks: hashes of a post's key, of its words, or of its author.

The store's notes link marks and the requests that set them, both ways, so that a request can be undone. A
request is named by its kind and a hash of what it asked for. Every hash here is part of the store's format.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from tkr_search.indexing.forgetting.retweets import is_retweet, own_keys, signs_of_original, signs_of_retweet
from tkr_search.indexing.post import Post, digest
from tkr_search.indexing.stores.accounts import has_shared_name
from tkr_search.indexing.stores.labels import RETWEET_MARKER, author_key
from tkr_search.indexing.stores.protocol import Writer
from tkr_search.indexing.text.quotations import (
    FEWEST_WORDS,
    names_another_text,
    quoting_fields,
    sources_of_field,
    words_in,
)

# The kinds of request. One `FOR_NOW` keeps nothing out; its marks wait for a later one `FOR_GOOD`.
FOR_GOOD, FOR_NOW, BY_NOTICE = "request-", "held-", "deleted-"
IN_USE = "marks"  # the note that says that there are any
# A field holds a post if it has all its words, or the first twelve. Under six could be there by chance.
_MOST_WORDS, _TELLING_WORDS = 12, 6

Known = Callable[[Collection[str]], Collection[str]]  # those of some marks that are set


def of_key(key: str) -> str:
    return digest("key", key)


def of_id(id: str) -> str:
    return digest("id", id)


def of_author(author: str) -> str:
    return digest("author", author_key(author))


def of_anyone_called(name: str) -> str:
    return digest("called", author_key(name))


def of_content(post: Post, has_platform_id: bool) -> str:
    """What stays the same when a file's rows are renumbered."""
    return digest("content", str(has_platform_id), post.text, post.author, post.created_at)


def _of_words(kind: str, words: Sequence[str]) -> str:
    return digest(kind, " ".join(words))


def set_by(post: Post) -> Iterator[str]:
    """Its key, its content, and its text in each form in which a retweet or a field could carry it."""
    yield from map(of_key, own_keys(post))
    yield of_content(post, bool(post.platform_id))
    yield from (digest(*sign) for sign in signs_of_original(post))
    if not is_retweet(post) and (words := words_in(post.text)[:_MOST_WORDS]):
        yield _of_words("words", words)
        yield from (_of_words("first words", words[:end]) for end in range(FEWEST_WORDS, len(words) + 1))


def naming_post(post: Post) -> list[str]:
    """The marks that name this very post. Two that a platform tells apart are not one for being alike."""
    keys = {*own_keys(post), post.platform_id or digest(post.id, post.text)}  # format 2's, for a rounded id
    contents = [of_content(post, False)] + ([] if post.platform_id else [of_content(post, True)])
    return [*map(of_key, keys), of_id(post.id), *contents]


def naming_author(post: Post) -> list[str]:
    of_shown_name = of_anyone_called if has_shared_name(post) else of_author
    return [*map(of_author, post.aliases), *([of_shown_name(post.author)] if post.author else [])]


def naming_original(post: Post) -> list[str]:
    """The marks of the posts and authors that this one retweets."""
    return [
        *([of_key(post.repost_of)] if post.repost_of else []),
        *map(of_author, RETWEET_MARKER.findall(post.text)),
        *(digest(*sign) for sign in signs_of_retweet(post)),
    ]


@lru_cache(maxsize=1 << 12)
def _words_and_starts(value: str) -> tuple[list[str], list[str]]:
    """A value's words, and at each of them the mark that a forgotten text which began there would have."""
    words = words_in(value)
    starts = range(len(words) - FEWEST_WORDS + 1)
    return words, [_of_words("first words", words[at : at + FEWEST_WORDS]) for at in starts]


def _naming_quoted(post: Post, field: str, value: str, begun: set[str]) -> Iterator[str]:
    """The marks of what the field could hold, given the starts that are `begun`."""
    for source in sources_of_field(post, field):
        yield from (of_author(source), of_key(source), of_key(f"twitter:{source}"))
    (words, starts), is_named = _words_and_starts(value), names_another_text(field)
    if not is_named and begun.isdisjoint(starts):
        return
    passages, fewest = [("words", words)], FEWEST_WORDS if is_named else _TELLING_WORDS
    for at in (at for at, start in enumerate(starts) if start in begun):
        passages += [("words", words[at:end]) for end in range(at + fewest, at + _MOST_WORDS + 1)]
        if value.rstrip("'\"} ").endswith(("…", "...")):  # its last word may be cut too
            passages += [("first words", words[at:]), ("first words", words[at:-1])]
    own = f" {' '.join(words_in(post.text))} "  # a field that repeats these is no other post's
    yield from (_of_words(kind, some) for kind, some in passages if f" {' '.join(some)} " not in own)


def without_forgotten_fields(posts: Sequence[Post], known: Known) -> list[Post]:
    """The posts, less their fields that hold a forgotten post's words. An unchanged one is not copied."""
    quoting = [(at, *field) for at, post in enumerate(posts) for field in quoting_fields(post).items()]
    begun = set(known({start for _, _, value in quoting for start in _words_and_starts(value)[1]}))
    borne = [set(_naming_quoted(posts[at], name, value, begun)) for at, name, value in quoting]
    found, kept = known(set().union(*borne)), list(posts)
    for (at, name, _), own in zip(quoting, borne, strict=True):
        if any(mark in found for mark in own):
            fields = {other: value for other, value in kept[at].fields.items() if other != name}
            kept[at] = replace(kept[at], fields=fields)
    return kept


def extend_notes(writer: Writer, additions: Mapping[str, Iterable[str]]) -> None:
    notes = writer.recall(list(additions))
    writer.remember({name: sorted({*notes.get(name, ()), *more}) for name, more in additions.items()})


def remember(writer: Writer, marks_by_request: Mapping[str, Collection[str]]) -> None:
    requests_by_mark: dict[str, list[str]] = {}
    for request, marks in marks_by_request.items():
        for mark in () if request.startswith(FOR_NOW) else marks:
            requests_by_mark.setdefault(mark, []).append(request)
    extend_notes(writer, {**marks_by_request, **({IN_USE: ["yes"]} if requests_by_mark else {})})
    extend_notes(writer, requests_by_mark)  # last, so that after a kill every mark can be undone


def undo(writer: Writer, requests: Sequence[str]) -> set[str]:
    """Returns those of the requests that had been made."""
    made = writer.recall(requests)
    marks = writer.recall(list({mark for own in made.values() for mark in own}))
    writer.remember({mark: [each for each in note if each not in made] for mark, note in marks.items()})
    writer.remember({request: [] for request in made})
    return set(made)
