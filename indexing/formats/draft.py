"""What each format's module makes of a record: a `Draft`, with its fields and listed hashtags."""

import re
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from tkr_search.indexing.files.values import as_id, as_text, pick
from tkr_search.indexing.post import Quote
from tkr_search.indexing.text.cleanup import without_accents
from tkr_search.indexing.text.hashtags import find_hashtags, hashtag_key

_GUARDED_NUMBER = re.compile(r"(?:x|'|ID: ?)(\d{17,})|(\d{17,})\.0")
REMOVED = ("[deleted]", "[removed]", "[ Removed by Reddit ]")  # what stands in place of a text or an author


class Draft(NamedTuple):
    """A post as its format gives it, before its values are checked.

    With `is_deletion` it is only a notice that the post with its `platform_id` was deleted. `zone` is that of
    a time that names none. `columns` says, for a plain record, which key served for which part.

    `reply_to` is an id, or the draft that this one was nested in. `former` is the record as earlier releases
    read it, if that gave the post another key.
    """

    id: Any
    text: Any
    author: Any = None
    created_at: Any = None
    lang: Any = None
    platform_id: str | None = None
    private: bool = False
    fields: Mapping[str, Any] = MappingProxyType({})
    aliases: Sequence[Any] = ()
    repost_of: str | None = None
    computed: Sequence[Any] = ()
    is_deletion: bool = False
    zone: str | None = None
    columns: tuple[tuple[str, str], ...] = ()
    reply_to: Any = None
    quote: Quote | None = None
    links: Sequence[Any] = ()
    chat: str | None = None
    former: "Draft | None" = None


def bare_id(value: object) -> str | None:
    """An id without what R, spreadsheets and pandas add to a long number."""
    given = as_id(value)
    guarded = _GUARDED_NUMBER.fullmatch(given) if given and not given.isdigit() else None
    return guarded[1] or guarded[2] if guarded else given


def account_name(value: object) -> object:
    """An author's name, which may lie in an object for the account."""
    if isinstance(value, dict):
        return pick(value, "username", "screen_name", "handle", "acct", "unique_id", "name", "id")
    return value


def quote_of(id: object, author: object, text: object, is_private: bool = False) -> Quote | None:
    """A quote, if there is an id or a text. Of a post that is not public, it keeps only the id."""
    quote = Quote(as_id(id)) if is_private else Quote(as_id(id), as_id(author), as_text(text) or None)
    return quote if quote.id or quote.text else None


def deletion_notice(platform_id: str | None) -> list[Draft]:
    return [Draft(None, None, platform_id=platform_id, is_deletion=True)] if platform_id else []


def other_fields(
    record: Mapping[str, Any], left_out: frozenset[str] | None = None, **common: Any
) -> dict[str, Any]:
    """A post's fields: the `common` ones (likes, reposts, replies, is_repost, url), and the record's own.

    Its own are those that are not `left_out`; None leaves out all of them.
    """
    own = {} if left_out is None else {name: value for name, value in record.items() if name not in left_out}
    for name in ("likes", "reposts", "replies"):
        if isinstance(count := common.get(name), str) and count.isdecimal():  # as archives write them
            common[name] = int(count[:15])
    return own | {name: value for name, value in common.items() if value is not None}


def with_tags(text: str, tags: Iterable[object]) -> str:
    """The text, followed by the listed hashtags that it lacks. Mastodon lists #café as "cafe"."""
    listed = ["".join(tag.lstrip("#").split()) for tag in map(as_id, tags) if tag]
    held = {without_accents(hashtag_key(tag)) for tag in find_hashtags(text)} if listed else set()
    folded = text.casefold().replace("＃", "#")
    missing = (
        f"#{tag}"
        for tag in dict.fromkeys(listed)
        if without_accents(hashtag_key(tag)) not in held
        and not re.search(rf"#{re.escape(tag.casefold())}(?!\w)", folded)
    )
    return " ".join(filter(None, [text, *missing]))
