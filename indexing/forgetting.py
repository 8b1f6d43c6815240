"""Forgetting posts: removing them with their retweets and every trace of their words, and keeping them out.

In order: which posts are retweets of another; the marks that keep forgotten posts out; the traces that
posts leave; `forget` itself; and the `Screen` that applies marks and deletion notices while indexing.

A retweet carries an original if they share a sign: the whole text, the whole text with a comment after it, or
an opening that a cut left. A mark is a hash of a post's key, of its words, or of its author. Stored notes
link marks and the requests that set them, both ways, so that a request can be undone. Two more notes say what
traces are still to remove, so that after a kill the next write finishes it. Every hash here is part of the
store's format.
"""

import logging
import re
import time
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice, product, takewhile
from operator import eq
from textwrap import shorten

import regex

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.post import ROUNDED_ID, Post, digest, with_fields
from tkr_search.indexing.stores import labels
from tkr_search.indexing.stores.accounts import OWN_NAMES, all_account_names, has_shared_name
from tkr_search.indexing.stores.labels import (
    COMPUTED,
    QUOTING,
    REPOST_OF,
    REPOSTED,
    VERSION,
    Match,
    author_key,
    by_account,
    label_span,
    span_of_key,
)
from tkr_search.indexing.stores.protocol import Notes, Selection, Store, Writer
from tkr_search.indexing.text.cleaning import HANDLE, RETWEET_MARKER, clean
from tkr_search.indexing.text.quotations import (
    FEWEST_WORDS,
    names_another_text,
    quoting_fields,
    sources_of_field,
    words_in,
)
from tkr_search.indexing.text.terms import word_terms

Sign = tuple[str, str, str]  # its kind, the author's handle or `_ANYONE`, and a text
_ANYONE = ""
_NAMES_PER_QUERY = 200
_MOST_MARKERS = 5
_FEWEST_WORDS, _FEWEST_WORDS_OF_ANYONE = 4, 8  # fewer could open an unrelated post
_LONGEST_OPENING = 560
_FULL_TWEET = 135  # characters; a retweet this long may have been cut without an ellipsis
# The kinds of request. One `FOR_NOW` keeps nothing out; its marks wait for a later one `FOR_GOOD`.
FOR_GOOD, FOR_NOW, BY_NOTICE = "request-", "held-", "deleted-"
IN_USE = "marks"  # the note that says that there are any
# A field holds a post if it has all its words, or the first twelve. Under six could be there by chance.
_MOST_WORDS, _TELLING_WORDS = 12, 6
Known = Callable[[Collection[str]], Collection[str]]  # those of some marks that are set
# The requests whose words may be in other posts, and the times of removals whose bytes may be on the disk.
NOTES = _IN_FIELDS, _ON_DISK = ("unswept", "unscrubbed")
_POSTS_AT_ONCE = 5000
_NAMES_WITHOUT_CONCEPTS = ("none", "mixed")
_log = logging.getLogger("tkr")
_AROUND_AN_ID = regex.compile(r"""^[\s"'“”‘’]+|[\s"'“”‘’,]+$|\p{Cf}""")
_GUARDED_LONG_NUMBER = re.compile(r"x?(\d{10,})(?:\.0)?")  # as R and spreadsheets write one
_ROW_NUMBER = re.compile(r"\d{1,9}(?:\.0)?")
_SHORTEST_UNIQUE_ID = 15
_MOST_CHOICES = 10
_MOST_WAITING = 50_000
_WORK_PER_WIPE = 10  # a wipe goes through the whole store, so a stream spends only a tenth of its time so


def _handles(post: Post) -> list[str]:
    """The names that could follow "RT @" in a retweet of it."""
    names = (name.lstrip("@").casefold() for name in (post.author or "", *post.aliases))
    return [name for name in names if re.fullmatch(HANDLE, name) and not name.isdecimal()] or [_ANYONE]


def _words_or_link(text: str) -> str:
    return clean(text) or text.strip()


def _openings(text: str, fewest_words: int) -> list[str]:
    ends = [space.start() for space in re.finditer(" ", text[:_LONGEST_OPENING])]
    return [text[:end] for end in ends[fewest_words - 1 :]]


def _passed_on(post: Post) -> Iterator[tuple[str, str]]:
    """For each "RT @name" in it, the name and the text after it."""
    for marker in islice(RETWEET_MARKER.finditer(post.text), _MOST_MARKERS):
        yield marker[1].casefold(), post.text[marker.end() :].strip()


def own_keys(post: Post) -> set[str]:
    """A retweet may name an edited tweet by its first id or by its latest."""
    return {post.key, f"twitter:{post.id}"} if post.key.startswith("twitter:") else {post.key}


def is_retweet(post: Post) -> bool:
    return bool(post.repost_of or RETWEET_MARKER.match(post.text))


def signs_of_original(post: Post) -> Iterator[Sign]:
    text = _words_or_link(post.text)
    for author in () if is_retweet(post) else _handles(post):
        yield "whole", author, text
        if _openings(f"{text} ", _FEWEST_WORDS if author else _FEWEST_WORDS_OF_ANYONE):
            yield "commented", author, text
        yield from (("opening", author, each) for each in _openings(text, _FEWEST_WORDS))


def signs_of_retweet(post: Post) -> Iterator[Sign]:
    is_cut = len(post.text) >= _FULL_TWEET or post.text.endswith(("…", "..."))
    for name, carried in _passed_on(post):
        text = _words_or_link(carried)
        yield "opening", name, text
        for author in (name, _ANYONE):
            yield "whole", author, text
            yield from (("commented", author, each) for each in _openings(text, _FEWEST_WORDS))
            if is_cut or text.endswith(("…", "...")):
                yield "opening", author, text.removesuffix(" ...").rpartition(" ")[0]


def labelled(store: Store, names: Iterable[str], accounts: Iterable[str]) -> Iterator[Post]:
    for some in batched(accounts, _NAMES_PER_QUERY):
        yield from store.scan(Selection().with_labels(by_account(names, some)))


def _by_sign(originals: Iterable[Post]) -> dict[Sign, list[str]]:
    """The distinct texts that have each sign, sorted."""
    found = defaultdict(set)
    for post in originals:
        for sign in signs_of_original(post):
            found[sign].add(post.text)
    return {sign: sorted(texts) for sign, texts in found.items()}


def _closeness(retweet: Post, originals: dict[Sign, list[str]]) -> int:
    """The most characters that it has of an original that it carries, links included; -1 if there is none."""
    carried = [originals[sign] for sign in signs_of_retweet(retweet) if sign in originals]
    closest = -1
    for (_, passed), texts in product(_passed_on(retweet), carried):
        at = bisect(texts, passed)  # of sorted texts, a neighbour shares the longest opening
        shared = (takewhile(bool, map(eq, passed, text)) for text in texts[max(0, at - 1) : at + 1])
        closest = max(closest, *map(sum, shared))
    return closest


def find_retweets(store: Store, originals: Collection[Post], keys: Collection[str]) -> Iterator[Post]:
    """The posts that name one of the `keys` as their original, or hold a text after "RT @author". One that
    is closer to another post of that author's is that post's retweet."""
    going = {post.key for post in originals}
    yield from labelled(
        store,
        [REPOST_OF],
        {*keys, *(key for post in originals if post.platform_id for key in own_keys(post))},
    )
    signs = _by_sign(originals)
    authors = {author for _, author, _ in signs}
    everyone = Selection().with_labels(Match((label_span(REPOSTED),)))
    candidates = store.scan(everyone) if _ANYONE in authors else labelled(store, [REPOSTED], authors)
    found = [(post, near) for post in candidates if (near := _closeness(post, signs)) >= 0]
    retweeted = {name for post, _ in found for name, _ in _passed_on(post)}
    staying = _by_sign(post for post in labelled(store, OWN_NAMES, retweeted) if post.key not in going)
    yield from (post for post, near in found if near >= _closeness(post, staying))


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


def note_to_wipe(writer: Writer, requests: Collection[str], has_removed: bool) -> None:
    extend_notes(writer, {_IN_FIELDS: requests, _ON_DISK: [f"{time.time():.3f}"] * has_removed})


def _without_quotations(store: Store, forgotten: set[str]) -> Iterator[Post]:
    for posts in batched(store.scan(Selection().with_labels(Match((label_span(QUOTING),)))), _POSTS_AT_ONCE):
        kept = without_forgotten_fields(posts, forgotten.intersection)
        yield from (new for new, old in zip(kept, posts, strict=True) if new is not old)


def _with_themes_renamed(store: Store) -> Iterator[Post]:
    """A stored theme's name loses each concept that no post holds any more."""
    computed = {
        each.key[1:] for each in labels.value_counts(store.count_labels(Selection(), label_span(COMPUTED)))
    }
    for name in computed & {f"{number}_name" for number in computed}:
        named = Selection().with_labels(by_account([COMPUTED], [name]))
        for theme in labels.value_counts(store.count_labels(named, label_span(name))):
            concepts = str(theme.value).split(", ")
            held = [each for each in concepts if store.search(Selection(terms=tuple(word_terms(each))), 1)]
            if held != concepts and theme.value not in _NAMES_WITHOUT_CONCEPTS:
                for post in store.scan(named.with_labels(Match((span_of_key(name, theme.key),)))):
                    yield with_fields(post, {name: ", ".join(held) or "mixed"}, [name])


def _rewrite(writer: Writer, posts: Iterator[Post]) -> None:
    for some in batched(posts, _POSTS_AT_ONCE):
        note_to_wipe(writer, [], has_removed=True)
        writer.rewrite(some)


def _sweep(store: Store) -> list[str]:
    """Returns the times of the removals whose bytes may still be on the disk."""
    with store.writer() as writer:
        notes = writer.recall(NOTES)
        if not (requests := notes.get(_IN_FIELDS)):
            return notes.get(_ON_DISK, [])
        forgotten = {mark for own in writer.recall(requests).values() for mark in own}
        _rewrite(writer, _without_quotations(store, forgotten))
    with store.writer() as writer:  # a writer reads the store as it was when it began
        _rewrite(writer, _with_themes_renamed(store))
        _cross_out(writer, _IN_FIELDS, requests)
        return writer.recall([_ON_DISK]).get(_ON_DISK, [])


def _cross_out(writer: Writer, name: str, done: Collection[str]) -> None:
    writer.remember({name: sorted({*writer.recall([name]).get(name, ())}.difference(done))})


def wipe(store: Store, *, wait: bool = False) -> bool:
    """Wipes the traces of removed posts, and returns whether none is left. A server gives up its copy only
    after some seconds, for which this can `wait`."""
    if not (removals := _sweep(store)):
        return True
    delay = min(store.history_seconds, max(map(float, removals)) + store.history_seconds - time.time())
    if wait and delay > 0:
        _log.warning(
            "Waiting %.0f seconds, until the server can wipe the removed posts from its disk.", delay
        )
        time.sleep(delay)
    due = [
        each for each in removals if wait or delay <= 0 or float(each) + store.history_seconds < time.time()
    ]
    if due and (obstacle := store.scrub()):
        _log.warning(
            "The posts are removed, but their bytes are still in the store's files. %s "
            "The next `tkr index` or `tkr forget` then wipes them.",
            obstacle,
        )
        return False
    if due:
        with store.writer() as writer:
            _cross_out(writer, _ON_DISK, due)
    return due == removals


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
        of_posts = (mark for post in (*self.stored, *self.kept_out) for mark in set_by(post))
        return {
            *self.other_marks,
            *map(of_key, self.keys),
            *map(of_author, self.names),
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
        note_to_wipe(writer, requests, has_removed=bool(posts or retweets))
    remember(writer, {name: each.all_marks() for name, each in requests.items()})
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
    return of_key(_as_key(given))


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
                request.other_marks = {of_id(id)}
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
    earlier = writer.recall([kind + of_author(author) for kind in (FOR_GOOD, FOR_NOW)])
    is_someone = bool(earlier) or store.has_label(by_account([REPOSTED], [author]))
    names = all_account_names(store, [author], may_lack_host=not is_someone)
    posts = list(labelled(store, OWN_NAMES, names))
    _require_one_person(author, posts)
    others = earlier.get(FOR_NOW + of_author(author), [])
    if not (posts or earlier):
        others = [of_anyone_called(author)]
    return Request(posts, names=names, other_marks=set(others))


def forget(store: Store, ids: Sequence[str], authors: Sequence[str], for_good: bool) -> Forgotten:
    """Removes nothing if an id or an author is ambiguous."""
    kind = FOR_GOOD if for_good else FOR_NOW
    with store.writer() as writer:
        by_id = _requests_by_id(store, writer, ids)
        by_author = {author: _request_by_author(store, writer, author) for author in authors}
        requests = {kind + _id_hash(id): each for id, each in by_id.items()}
        requests |= {kind + of_author(author): each for author, each in by_author.items()}
        for post in () if for_good else [post for each in by_author.values() for post in each.stored]:
            requests.setdefault(FOR_NOW + _id_hash(post.id), Request()).stored.append(post)
        removed, retweets = carry_out(store, writer, requests)
    wipe(store)
    missing = [name for name, each in (*by_id.items(), *by_author.items()) if not each.stored]
    return Forgotten(removed, retweets, missing)


def allow_again(store: Store, ids: Sequence[str], authors: Sequence[str]) -> list[str]:
    """Undoes a forgetting or a deletion notice. Returns the ids and authors that had been kept out."""
    hashes = {id: _id_hash(id) for id in ids} | {author: of_author(author) for author in authors}
    wipe(store)  # it needs the marks
    with store.writer() as writer:
        undone = undo(writer, [kind + each for each in hashes.values() for kind in (FOR_GOOD, BY_NOTICE)])
    return [
        name for name, each in hashes.items() if not undone.isdisjoint([FOR_GOOD + each, BY_NOTICE + each])
    ]


class Screen:
    """Keeps marked posts out, and gathers what must leave the store: the posts that notices name, and the
    retweets and quotations of a marked post that is seen for the first time.

    Unless it `heeds_notices`, those of earlier runs keep nothing out.
    """

    def __init__(self, store: Store, heeds_notices: bool) -> None:
        self._store, self._heeds_notices = store, heeds_notices
        self._requests: defaultdict[str, Request] = defaultdict(Request)
        self._waiting, self._has_traces, self._next_wipe = 0, False, 0.0

    @property
    def is_full(self) -> bool:
        return self._waiting >= _MOST_WAITING

    def note_deletions(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._requests[BY_NOTICE + of_key(key)].keys.add(key)
            self._waiting += 1

    def screened(self, writer: Writer, posts: Sequence[Post]) -> Sequence[Post | str]:
        """Each post as it may be stored, or the reason why it may not: "forgotten" or "deleted"."""
        state = writer.recall([IN_USE, *NOTES])
        self._has_traces |= not state.keys().isdisjoint(NOTES)
        if IN_USE not in state:
            return posts

        def known(sought: Collection[str]) -> Notes:
            notes = writer.recall(list(sought)).items()
            heeded = {mark: list(filter(self._is_heeded, requests)) for mark, requests in notes}
            return {mark: requests for mark, requests in heeded.items() if requests}

        borne = [(naming_post(post), naming_author(post), naming_original(post)) for post in posts]
        found = known({mark for kinds in borne for own in kinds for mark in own})
        marked = {at for at, kinds in enumerate(borne) if any(mark in found for own in kinds for mark in own)}
        # A post that forgetting left in the store is only like the forgotten one.
        staying = {(post.key, post.text) for post in self._store.find(keys={posts[at].key for at in marked})}
        seen = known({of_content(posts[at], bool(posts[at].platform_id)) for at in marked})
        screened: list[Post | str] = [*without_forgotten_fields(posts, known)]
        for at in marked:
            post = posts[at]
            by_post, by_author, by_original = (
                [found[mark] for mark in own if mark in found] for own in borne[at]
            )
            if (post.key, post.text) in staying and not by_author:
                continue
            is_deleted = all(own[-1].startswith(BY_NOTICE) for own in (*by_post, *by_author, *by_original))
            screened[at] = "deleted" if is_deleted else "forgotten"
            if of_content(post, bool(post.platform_id)) not in seen:
                self._note_kept_out(post, by_post, by_author)
        return screened

    def _is_heeded(self, request: str) -> bool:
        return self._heeds_notices or not request.startswith(BY_NOTICE)

    def _note_kept_out(self, post: Post, by_post: list[list[str]], by_author: list[list[str]]) -> None:
        for request in {request for own in (*by_post, *by_author) for request in own}:
            self._requests[request].kept_out.append(post)
            self._waiting += 1
        names = [*post.aliases, *([post.author] if post.author and not has_shared_name(post) else [])]
        for request in {request for own in by_author for request in own}:
            self._requests[request].names.update(names)

    def remove_waiting(self) -> int:
        """Returns the number of posts removed, retweets among them. Call it while no writer is open."""
        if not (requests := self._requests):
            return 0
        self._requests, self._waiting, store = defaultdict(Request), 0, self._store
        with store.writer() as writer:
            keys = {key for each in requests.values() for key in each.keys}
            named = (*store.find(keys=keys), *labelled(store, [VERSION], keys))
            by_key = {key: post for post in named for key in own_keys(post)}
            for each in requests.values():
                each.stored = [by_key[key] for key in each.keys if key in by_key]
                each.stored += labelled(store, OWN_NAMES, each.names)
            removed = sum(carry_out(store, writer, requests))
            self._has_traces |= bool(writer.recall(NOTES))
        return removed

    def wipe(self, *, only_if_due: bool = False) -> None:
        if self._has_traces and not (only_if_due and time.monotonic() < self._next_wipe):
            started = time.monotonic()
            self._has_traces = not wipe(self._store)
            self._next_wipe = time.monotonic() + max(1, _WORK_PER_WIPE * (time.monotonic() - started))
