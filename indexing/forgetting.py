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
from functools import lru_cache, partial
from itertools import islice, product, takewhile
from operator import eq

from tkr_search.indexing.batches import batched
from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.ids import (
    LONG_ID,
    as_key,
    choices_in_words,
    is_telling_id,
    other_spelling,
    plain_id,
    quoted_accounts,
    quoted_keys,
)
from tkr_search.indexing.post import Post, Quote, digest, with_fields
from tkr_search.indexing.stores import labels
from tkr_search.indexing.stores.accounts import OWN_NAMES, all_account_names, has_shared_name
from tkr_search.indexing.stores.labels import (
    COMPUTED,
    QUOTED,
    QUOTED_AUTHOR,
    QUOTING,
    REPOST_OF,
    REPOSTED,
    VERSION,
    Match,
    author_key,
    by_account,
    key_span,
    label_span,
)
from tkr_search.indexing.stores.protocol import Notes, Selection, Store, Writer
from tkr_search.indexing.text.cleanup import HANDLE, RETWEET_MARKER, clean
from tkr_search.indexing.text.quotations import (
    FEWEST_WORDS,
    field_sources,
    names_another_text,
    quoting_fields,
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


def _retweeted_texts(post: Post) -> Iterator[tuple[str, str]]:
    """For each "RT @name" in it, the name and the text after it."""
    for marker in islice(RETWEET_MARKER.finditer(post.text), _MOST_MARKERS):
        yield marker[1].casefold(), post.text[marker.end() :].strip()


def _own_keys(post: Post) -> set[str]:
    """The keys by which a retweet may name a post. An edited tweet has its first id and its latest."""
    return {post.key, f"twitter:{post.id}"} if post.key.startswith("twitter:") else {post.key}


def _is_retweet(post: Post) -> bool:
    return bool(post.repost_of or RETWEET_MARKER.match(post.text))


def _original_signs(post: Post) -> Iterator[Sign]:
    text = _words_or_link(post.text)
    for author in () if _is_retweet(post) or not text else _handles(post):
        yield "whole", author, text
        if _openings(f"{text} ", _FEWEST_WORDS if author else _FEWEST_WORDS_OF_ANYONE):
            yield "commented", author, text
        yield from (("opening", author, each) for each in _openings(text, _FEWEST_WORDS))


def _retweet_signs(post: Post) -> Iterator[Sign]:
    is_cut = len(post.text) >= _FULL_TWEET or post.text.endswith(("…", "..."))
    for name, carried in _retweeted_texts(post):
        text = _words_or_link(carried)
        yield "opening", name, text
        for author in (name, _ANYONE):
            yield "whole", author, text
            yield from (("commented", author, each) for each in _openings(text, _FEWEST_WORDS))
            if is_cut or text.endswith(("…", "...")):
                yield "opening", author, text.removesuffix(" ...").rpartition(" ")[0]


def _labelled(store: Store, names: Iterable[str], accounts: Iterable[str]) -> Iterator[Post]:
    for some in batched(accounts, _NAMES_PER_QUERY):
        yield from store.scan(Selection().with_labels(by_account(names, some)))


def _by_sign(originals: Iterable[Post]) -> dict[Sign, list[str]]:
    """The distinct texts that have each sign, sorted."""
    found = defaultdict(set)
    for post in originals:
        for sign in _original_signs(post):
            found[sign].add(post.text)
    return {sign: sorted(texts) for sign, texts in found.items()}


def _closeness(retweet: Post, originals: dict[Sign, list[str]]) -> int:
    """The most characters that a retweet has of an original that it carries; -1 if there is none."""
    carried = [originals[sign] for sign in _retweet_signs(retweet) if sign in originals]
    closest = -1
    for (_, passed), texts in product(_retweeted_texts(retweet), carried):
        at = bisect(texts, passed)  # of sorted texts, a neighbour shares the longest opening
        shared = (takewhile(bool, map(eq, passed, text)) for text in texts[max(0, at - 1) : at + 1])
        closest = max(closest, *map(sum, shared))
    return closest


def _find_retweets(store: Store, originals: Collection[Post]) -> Iterator[Post]:
    """The posts that name one of these as their original, or hold its text after "RT @author". One that is
    closer to another post of that author's is that post's retweet."""
    going = {post.key for post in originals}
    keys = {key for post in originals if post.platform_id for key in _own_keys(post)}
    yield from _labelled(store, [REPOST_OF], keys)
    signs = _by_sign(originals)
    authors = {author for _, author, _ in signs}
    everyone = Selection().with_labels(Match((label_span(REPOSTED),)))
    candidates = store.scan(everyone) if _ANYONE in authors else _labelled(store, [REPOSTED], authors)
    found = [(post, near) for post in candidates if (near := _closeness(post, signs)) >= 0]
    retweeted = {name for post, _ in found for name, _ in _retweeted_texts(post)}
    staying = _by_sign(post for post in _labelled(store, OWN_NAMES, retweeted) if post.key not in going)
    yield from (post for post, near in found if near >= _closeness(post, staying))


def _key_mark(key: str) -> str:
    return digest("key", key)


def _source_mark(id: str) -> str:
    """The mark of an id as a field like `parent_id` gives it, where Reddit puts the kind first."""
    return digest("source", re.sub(r"^t\d_", "", id))


def _id_mark(id: str) -> str:
    return digest("id", id)


def _author_mark(author: str) -> str:
    return digest("author", author_key(author))


def _shared_name_mark(name: str) -> str:
    return digest("called", author_key(name))


def _content_mark(post: Post, has_platform_id: bool) -> str:
    """The mark of what stays the same when a file's rows are renumbered."""
    return digest("content", str(has_platform_id), post.text, post.author, post.created_at)


def _words_mark(kind: str, words: Sequence[str]) -> str:
    return digest(kind, " ".join(words))


def _marks_left(post: Post) -> Iterator[str]:
    """The marks that forgetting a post sets: of its key, its content, and its text in each form in which a
    retweet or a field could carry it."""
    yield from map(_key_mark, _own_keys(post))
    yield _content_mark(post, bool(post.platform_id))
    if is_telling_id(post.id):
        yield _source_mark(post.id)
    yield from (digest(*sign) for sign in _original_signs(post))
    if not _is_retweet(post) and (words := words_in(post.text)[:_MOST_WORDS]):
        yield _words_mark("words", words)
        yield from (_words_mark("first words", words[:end]) for end in range(FEWEST_WORDS, len(words) + 1))


def _post_marks(post: Post) -> list[str]:
    """The marks that name this very post. Two that a platform tells apart are not one for being alike."""
    keys = {*_own_keys(post), post.platform_id or digest(post.id, post.text)}  # format 2's, for a rounded id
    keys.update([post.former.key] if post.former else [])
    contents = [_content_mark(post, False)] + ([] if post.platform_id else [_content_mark(post, True)])
    return [*map(_key_mark, keys), _id_mark(post.id), *contents]


def _author_marks(post: Post) -> list[str]:
    name_mark = _shared_name_mark if has_shared_name(post) else _author_mark
    return [*map(_author_mark, post.aliases), *([name_mark(post.author)] if post.author else [])]


def _original_marks(post: Post) -> list[str]:
    """The marks of the posts and authors that this one retweets."""
    return [
        *([_key_mark(post.repost_of)] if post.repost_of else []),
        *map(_author_mark, RETWEET_MARKER.findall(post.text)),
        *(digest(*sign) for sign in _retweet_signs(post)),
    ]


def _carried_originals(retweet: Post) -> Iterator[tuple[str, Post]]:
    """The originals as far as a retweet shows them, each with a mark that would name it or its author."""
    for at, (name, text) in enumerate(_retweeted_texts(retweet)):
        if not text.endswith(("…", "...")) or len(words_in(text)) > _MOST_WORDS:
            original = Post("", text, name)
            yield _author_mark(name), original
            if retweet.repost_of and not at:
                yield _key_mark(retweet.repost_of), original


@lru_cache(maxsize=1 << 12)
def _words_and_starts(value: str) -> tuple[list[str], list[str]]:
    """A value's words, and at each of them the mark that a forgotten text which began there would have."""
    words = words_in(value)
    starts = range(len(words) - FEWEST_WORDS + 1)
    return words, [_words_mark("first words", words[at : at + FEWEST_WORDS]) for at in starts]


def _field_marks(post: Post, field: str, value: str, begun: set[str]) -> Iterator[str]:
    """The marks of the texts that a field could hold. `begun` are the set marks of texts' first words."""
    for source in field_sources(post, field):
        yield from (
            _author_mark(source),
            _key_mark(source),
            _key_mark(f"twitter:{source}"),
            _source_mark(source),
        )
    (words, starts), is_named = _words_and_starts(value), names_another_text(field)
    if not is_named and begun.isdisjoint(starts):
        return
    passages, fewest = [("words", words)], FEWEST_WORDS if is_named else _TELLING_WORDS
    for at in (at for at, start in enumerate(starts) if start in begun):
        passages += [("words", words[at:end]) for end in range(at + fewest, at + _MOST_WORDS + 1)]
        if value.rstrip("'\"} ").endswith(("…", "...")):  # its last word may be cut too
            passages += [("first words", words[at:]), ("first words", words[at:-1])]
    own, whole = _spaced(words_in(post.text)), _spaced(words)
    repeats_its_post = whole == own or (not is_named and (whole in own or own in whole))
    for kind, some in passages:
        if not (repeats_its_post and _spaced(some) in own):
            yield _words_mark(kind, some)


def _spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


def _quoted(post: Post) -> Post:
    """The post that this one quotes, as far as it shows it."""
    id, author, text = post.quote or Quote()
    return Post(id or "", text or "", author)


def _quoted_marks(post: Post) -> list[str]:
    """The marks that would name the quoted post or its author."""
    return [*map(_key_mark, quoted_keys(post)), *map(_author_mark, quoted_accounts(post))]


def _quote_marks(post: Post, begun: set[str]) -> Iterator[str]:
    """The marks of the posts and authors whose words the quote could be."""
    quoted = _quoted(post)
    yield from (*_quoted_marks(post), _key_mark(quoted.key), *_original_marks(quoted))
    if is_telling_id(quoted.id):
        yield from (_id_mark(quoted.id), _source_mark(quoted.id))
    if quoted.text:
        yield from (digest("whole", name, _words_or_link(quoted.text)) for name in _handles(quoted) if name)
        # Where it says whose they are, a few words that another person also wrote are no reason to drop it.
        yield from _field_marks(post, "" if quoted.author else "quote", quoted.text, begun)


def _without_forgotten_quotes(posts: Sequence[Post], known: Known) -> list[Post]:
    quoting = {at: post for at, post in enumerate(posts) if post.quote}
    starts = {start for post in quoting.values() for start in _words_and_starts(_quoted(post).text)[1]}
    begun = set(known(starts))
    borne = {at: set(_quote_marks(post, begun)) for at, post in quoting.items()}
    found = known(set().union(*borne.values()))
    gone = {at for at, own in borne.items() if any(mark in found for mark in own)}
    return [_without_quote(post) if at in gone else post for at, post in enumerate(posts)]


def _without_quote(post: Post) -> Post:
    """The post without its quote, and without a field that repeats the quote's text."""
    text = _quoted(post).text
    fields = {name: value for name, value in post.fields.items() if not text or value != text}
    return replace(post, quote=None, fields=fields)


def _without_forgotten_words(posts: Sequence[Post], known: Known) -> list[Post]:
    """The posts, less quotes and fields that hold a forgotten post's words. Unchanged ones are not copied."""
    posts = _without_forgotten_quotes(posts, known)
    quoting = [(at, *field) for at, post in enumerate(posts) for field in quoting_fields(post).items()]
    begun = set(known({start for _, _, value in quoting for start in _words_and_starts(value)[1]}))
    borne = [set(_field_marks(posts[at], name, value, begun)) for at, name, value in quoting]
    found, kept = known(set().union(*borne)), list(posts)
    for (at, name, _), own in zip(quoting, borne, strict=True):
        if any(mark in found for mark in own):
            fields = {other: value for other, value in kept[at].fields.items() if other != name}
            kept[at] = replace(kept[at], fields=fields)
    return kept


def _extend_notes(writer: Writer, additions: Mapping[str, Iterable[str]]) -> None:
    notes = writer.recall(list(additions))
    writer.remember({name: sorted({*notes.get(name, ()), *more}) for name, more in additions.items()})


def _store_marks(writer: Writer, marks_by_request: Mapping[str, Collection[str]]) -> None:
    requests_by_mark: dict[str, list[str]] = {}
    for request, marks in marks_by_request.items():
        for mark in () if request.startswith(FOR_NOW) else marks:
            requests_by_mark.setdefault(mark, []).append(request)
    _extend_notes(writer, {**marks_by_request, **({IN_USE: ["yes"]} if requests_by_mark else {})})
    _extend_notes(writer, requests_by_mark)  # last, so that after a kill every mark can be undone


def _drop_marks(writer: Writer, requests: Sequence[str]) -> set[str]:
    """Undoes the requests, and returns those of them that had been made."""
    made = writer.recall(requests)
    marks = writer.recall(list({mark for own in made.values() for mark in own}))
    writer.remember({mark: [each for each in note if each not in made] for mark, note in marks.items()})
    writer.remember({request: [] for request in made})
    return set(made)


def _note_to_wipe(writer: Writer, requests: Collection[str], has_removed: bool) -> None:
    _extend_notes(writer, {_IN_FIELDS: requests, _ON_DISK: [f"{time.time():.3f}"] * has_removed})


def _without_quotations(store: Store, forgotten: set[str]) -> Iterator[Post]:
    for posts in batched(store.scan(Selection().with_labels(Match((label_span(QUOTING),)))), _POSTS_AT_ONCE):
        kept = _without_forgotten_words(posts, forgotten.intersection)
        yield from (new for new, old in zip(kept, posts, strict=True) if new is not old)


def _with_themes_renamed(store: Store) -> Iterator[Post]:
    """The posts whose stored theme's name has a concept that no post holds any more, without it."""
    computed = {
        each.key[1:] for each in labels.value_counts(store.count_labels(Selection(), label_span(COMPUTED)))
    }
    for name in computed & {f"{number}_name" for number in computed}:
        named = Selection().with_labels(by_account([COMPUTED], [name]))
        for theme in labels.value_counts(store.count_labels(named, label_span(name))):
            concepts = str(theme.value).split(", ")
            held = [each for each in concepts if store.search(Selection(terms=tuple(word_terms(each))), 1)]
            if held != concepts and theme.value not in _NAMES_WITHOUT_CONCEPTS:
                for post in store.scan(named.with_labels(Match((key_span(name, theme.key),)))):
                    yield with_fields(post, {name: ", ".join(held) or "mixed"}, [name])


def _rewrite(writer: Writer, posts: Iterator[Post]) -> None:
    for some in batched(posts, _POSTS_AT_ONCE):
        _note_to_wipe(writer, [], has_removed=True)
        writer.rewrite(some)


def _sweep(store: Store) -> list[str]:
    """Clears forgotten words from quotes and fields. Returns the times of removals whose bytes may remain."""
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
class _Request:
    """What one id, author or deletion notice stands for.

    `stored` are its posts in the store, and `kept_out` those that came later or are known from a retweet
    or a quote. `keys` are of posts, and `names` of an author. It also sets the `other_marks`.
    """

    stored: list[Post] = field(default_factory=list)
    kept_out: list[Post] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    other_marks: set[str] = field(default_factory=set)

    def naming_marks(self) -> set[str]:
        return {*map(_key_mark, self.keys), *map(_author_mark, self.names)}

    def all_marks(self) -> set[str]:
        from_posts = (mark for post in {*self.stored, *self.kept_out} for mark in _marks_left(post))
        return {*self.other_marks, *self.naming_marks(), *from_posts}


def _carry_out(store: Store, writer: Writer, requests: Mapping[str, _Request]) -> tuple[int, int]:
    """Removes what the requests name, and returns the numbers of posts and of retweets. The marks are set
    first and the originals go last, so that after a kill the same request finds all that is left."""
    keys = {key for each in requests.values() for key in each.keys}
    names = {name for each in requests.values() for name in each.names}
    named = [*_labelled(store, [REPOST_OF], keys), *_labelled(store, [REPOSTED], names)]
    quoting = [*_labelled(store, [QUOTED], keys), *_labelled(store, [QUOTED_AUTHOR], names)]
    by_mark = {mark: each for each in requests.values() for mark in each.naming_marks()}
    shown = {each for retweet in named for each in _carried_originals(retweet)}
    shown.update((mark, _quoted(post)) for post in quoting for mark in _quoted_marks(post))
    for mark, original in shown:
        if mark in by_mark:
            by_mark[mark].kept_out.append(original)
    posts = {post.key: post for each in requests.values() for post in each.stored}
    originals = [*posts.values(), *(post for each in requests.values() for post in each.kept_out)]
    retweets = {
        post.key: post for post in (*named, *_find_retweets(store, originals)) if post.key not in posts
    }
    if originals or retweets or not all(name.startswith(BY_NOTICE) for name in requests):
        _note_to_wipe(writer, requests, has_removed=bool(posts or retweets))
    _store_marks(writer, {name: each.all_marks() for name, each in requests.items()})
    writer.remove(retweets.values())
    writer.remove(posts.values())
    return len(posts), len(retweets)


def _request_name(given: str) -> str:
    return _key_mark(as_key(given))


def _require_one_post(id: str, posts: list[Post]) -> None:
    """Raises TkrError unless the posts under one id are versions of one post: the id is a platform's, or it
    is no row number and they have the same author and time."""
    origins = {
        (post.author, post.created_at) if is_telling_id(id) and post.author and post.created_at else post.key
        for post in posts
    }
    if len(origins) > 1 and not (is_telling_id(id) and LONG_ID.fullmatch(id)):
        raise TkrError(
            f"{len(posts):,} different posts have the id {id}, so nothing was removed. "
            f"Name the one that you mean by its key: {choices_in_words(posts)}."
        )


def _requests_by_id(store: Store, writer: Writer, ids: Collection[str]) -> dict[str, _Request]:
    plain = {given: plain_id(given) for given in ids}
    spellings = {form for id in plain.values() for form in (id, other_spelling(id), f"x{id}", f"{id}.0")}
    by_name = defaultdict(list)
    for post in store.find({*ids, *spellings}, {*plain.values(), *map(as_key, ids)}):
        for name in {plain_id(post.id), post.key, post.key.removeprefix("twitter:")}:
            by_name[name].append(post)
    earlier = writer.recall([kind + _request_name(given) for given in ids for kind in (FOR_GOOD, FOR_NOW)])
    requests = {}
    for given, id in plain.items():
        held = earlier.get(FOR_NOW + _request_name(given), [])
        is_repeated = bool(held) or FOR_GOOD + _request_name(given) in earlier
        posts = by_name[id] or ([] if is_repeated else by_name[other_spelling(id)])
        _require_one_post(id, posts)
        requests[given] = request = _Request(posts, other_marks=set(() if posts else held))
        if not (posts or is_repeated):  # its post may yet come
            request.keys = {as_key(given)}
            if is_telling_id(id):
                request.other_marks = {_id_mark(id)}
    return requests


def _require_one_person(author: str, posts: list[Post]) -> None:
    """Raises TkrError unless the authors' other names, such as numbers, show them to be one person."""
    people: list[set[str]] = []
    for post in posts:
        if post.aliases and author_key(post.author or "") == author_key(author):
            linked = [each for each in people if not each.isdisjoint(post.aliases)]
            people = [each for each in people if each not in linked] + [set(post.aliases).union(*linked)]
    if len(people) > 1:
        raise TkrError(f"{author} could be {' or '.join(sorted(map(min, people))[:5])}; name one.")


def _request_by_author(store: Store, writer: Writer, author: str) -> _Request:
    earlier = writer.recall([kind + _author_mark(author) for kind in (FOR_GOOD, FOR_NOW)])
    is_someone = bool(earlier) or store.has_label(by_account([REPOSTED], [author]))
    names = all_account_names(store, [author], may_lack_host=not is_someone)
    posts = list(_labelled(store, OWN_NAMES, names))
    _require_one_person(author, posts)
    others = earlier.get(FOR_NOW + _author_mark(author), [])
    if not (posts or earlier):
        others = [_shared_name_mark(author)]
    return _Request(posts, names=names, other_marks=set(others))


def forget(store: Store, ids: Sequence[str], authors: Sequence[str], for_good: bool) -> Forgotten:
    """Removes the posts with those ids or authors. Raises TkrError, removing none, if one is ambiguous."""
    kind = FOR_GOOD if for_good else FOR_NOW
    with store.writer() as writer:
        by_id = _requests_by_id(store, writer, ids)
        by_author = {author: _request_by_author(store, writer, author) for author in authors}
        requests = {kind + _request_name(id): each for id, each in by_id.items()}
        requests |= {kind + _author_mark(author): each for author, each in by_author.items()}
        for post in () if for_good else [post for each in by_author.values() for post in each.stored]:
            requests.setdefault(FOR_NOW + _request_name(post.id), _Request()).stored.append(post)
        removed, retweets = _carry_out(store, writer, requests)
    wipe(store)
    missing = [name for name, each in (*by_id.items(), *by_author.items()) if not each.stored]
    return Forgotten(removed, retweets, missing)


def allow_again(store: Store, ids: Sequence[str], authors: Sequence[str]) -> list[str]:
    """Undoes a forgetting or a deletion notice. Returns the ids and authors that had been kept out."""
    kinds = FOR_GOOD, BY_NOTICE
    wipe(store)  # it needs the marks
    with store.writer() as writer:
        hashes = {author: _author_mark(author) for author in authors}
        made = writer.recall([kind + _request_name(id) for id in ids for kind in kinds])
        for id in ids:
            is_exact = any(kind + _request_name(id) in made for kind in kinds)
            hashes[id] = _request_name(id if is_exact else other_spelling(plain_id(id)))
        undone = _drop_marks(writer, [kind + each for each in hashes.values() for kind in kinds])
    return [name for name in (*ids, *authors) if any(kind + hashes[name] in undone for kind in kinds)]


def _tweet_ids(keys: Iterable[str]) -> list[str]:
    """The ids under which a plain table may have given these tweets, with no platform to vouch for them."""
    ids = (key.removeprefix("twitter:") for key in keys if key.startswith("twitter:"))
    return list(filter(is_telling_id, ids))


class Screen:
    """Keeps marked posts out, and gathers what must leave the store: the posts that notices name, and the
    retweets and quotations of a marked post that is seen for the first time.

    Unless it `heeds_notices`, those of earlier runs keep nothing out.
    """

    def __init__(self, store: Store, heeds_notices: bool) -> None:
        self._store, self._heeds_notices = store, heeds_notices
        self._requests: defaultdict[str, _Request] = defaultdict(_Request)
        self._waiting, self._has_traces, self._next_wipe = 0, False, 0.0

    @property
    def is_full(self) -> bool:
        return self._waiting >= _MOST_WAITING

    def note_deletions(self, keys: Iterable[str]) -> None:
        for key in keys:
            (request := self._requests[BY_NOTICE + _key_mark(key)]).keys.add(key)
            request.other_marks.update(map(_id_mark, _tweet_ids([key])))
            self._waiting += 1

    def has_marks(self, writer: Writer) -> bool:
        """Whether the store keeps anything out. If not, no post needs to be `screened`."""
        state = writer.recall([IN_USE, *NOTES])
        self._has_traces |= not state.keys().isdisjoint(NOTES)
        return IN_USE in state

    def screened(self, writer: Writer, posts: Sequence[Post]) -> Sequence[Post | str]:
        """Each post as it may be stored, or the reason why it may not: "forgotten" or "deleted"."""
        known = partial(self._heeded_marks, writer)
        borne = [(_post_marks(post), _author_marks(post), _original_marks(post)) for post in posts]
        found = known({mark for kinds in borne for own in kinds for mark in own})
        marked = {at for at, kinds in enumerate(borne) if any(mark in found for own in kinds for mark in own)}
        # A post that forgetting left in the store is only like the forgotten one.
        staying = {(post.key, post.text) for post in self._store.find(keys={posts[at].key for at in marked})}
        carried = {each for at in marked for each in _carried_originals(posts[at]) if each[0] in found}
        shown = [*(posts[at] for at in marked), *(original for _, original in carried)]
        seen = known({_content_mark(post, bool(post.platform_id)) for post in shown})
        for mark, original in carried:
            if _content_mark(original, False) not in seen:
                self._note_kept_out(original, [found[mark]], [])
        screened: list[Post | str] = [*_without_forgotten_words(posts, known)]
        for at in marked:
            post = posts[at]
            by_post, by_author, by_original = (
                [found[mark] for mark in own if mark in found] for own in borne[at]
            )
            if (post.key, post.text) in staying and not by_author:
                continue
            is_deleted = all(own[-1].startswith(BY_NOTICE) for own in (*by_post, *by_author, *by_original))
            screened[at] = "deleted" if is_deleted else "forgotten"
            if _content_mark(post, bool(post.platform_id)) not in seen:
                self._note_kept_out(post, by_post, by_author)
        return screened

    def without_forgotten_quotes(self, writer: Writer, posts: list[Post]) -> list[Post]:
        """The posts, less their quotes of forgotten ones. An upgrade makes quotes out of fields."""
        if not (any(post.quote for post in posts) and writer.recall([IN_USE])):
            return posts
        return _without_forgotten_quotes(posts, partial(self._heeded_marks, writer))

    def _heeded_marks(self, writer: Writer, sought: Collection[str]) -> Notes:
        notes = writer.recall(list(sought)).items()
        heeded = {mark: list(filter(self._is_heeded, requests)) for mark, requests in notes}
        return {mark: requests for mark, requests in heeded.items() if requests}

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
        """Removes what was gathered, and returns the number of posts. Call it while no writer is open."""
        if not (requests := self._requests):
            return 0
        self._requests, self._waiting, store = defaultdict(_Request), 0, self._store
        with store.writer() as writer:
            keys = {key for each in requests.values() for key in each.keys}
            by_key = defaultdict(list)
            for post in (*store.find(_tweet_ids(keys), keys), *_labelled(store, [VERSION], keys)):
                for key in _own_keys(post) if post.platform_id else [f"twitter:{post.id}"]:
                    by_key[key].append(post)
            for each in requests.values():
                each.stored = [post for key in each.keys for post in by_key[key]]
                each.stored += _labelled(store, OWN_NAMES, each.names)
            removed = sum(_carry_out(store, writer, requests))
            self._has_traces |= bool(writer.recall(NOTES))
        return removed

    def wipe(self, *, only_if_due: bool = False) -> None:
        if self._has_traces and not (only_if_due and time.monotonic() < self._next_wipe):
            started = time.monotonic()
            self._has_traces = not wipe(self._store)
            self._next_wipe = time.monotonic() + max(1, _WORK_PER_WIPE * (time.monotonic() - started))
