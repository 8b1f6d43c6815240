"""Ids as people type them, and as replies name their parents."""

import re
from collections.abc import Sequence
from textwrap import shorten

import regex

from tkr_search.indexing.post import ROUNDED_ID, Post

LONG_ID = re.compile(r"\d{15,}|\w+://.+")  # such as only a platform gives
_AROUND_AN_ID = regex.compile(r"""^[\s"'“”‘’]+|[\s"'“”‘’,]+$|\p{Cf}""")
_GUARDED_LONG_NUMBER = re.compile(r"x?(\d{10,})(?:\.0)?")  # as R and spreadsheets write one
_ROW_NUMBER = re.compile(r"\d{1,9}(?:\.0)?")
_REDDIT_KINDS = ("t1_", "t3_")
_WEB = ("http", "https", "tag")  # the schemes of Mastodon's URIs
_MOST_CHOICES = 10


def is_telling_id(id: str) -> bool:
    """Whether an id can name a post by itself. Every file has the same row numbers."""
    return bool(id) and not (_ROW_NUMBER.fullmatch(id) or ROUNDED_ID.fullmatch(id))


def plain_id(given: str) -> str:
    """The id without what pasting, R and spreadsheets add. "x12" and "1.0" may be ids as they are."""
    plain = _AROUND_AN_ID.sub("", given)
    return number[1] if (number := _GUARDED_LONG_NUMBER.fullmatch(plain)) else plain


def as_key(given: str) -> str:
    """The key of the post, if the id is a tweet's or is itself a key."""
    return f"twitter:{plain}" if (plain := plain_id(given)).isdigit() else plain


def other_spelling(id: str) -> str:
    """A row number with the ".0" of a spreadsheet, or without it."""
    return (id[:-2] if id.endswith(".0") else f"{id}.0") if _ROW_NUMBER.fullmatch(id) else id


def choices_in_words(posts: Sequence[Post]) -> str:
    """Lists posts that share an id, each with the key that names it alone."""
    return "; ".join(
        f"{post.key} ({post.author or 'no author'}: {shorten(post.text, 40, placeholder='…')})"
        for post in posts[:_MOST_CHOICES]
    )


def platform_of(post: Post) -> str | None:
    """The name of the platform that vouches for the post's id: "twitter", "at", or "web" for Mastodon."""
    scheme = post.platform_id.partition(":")[0] if post.platform_id else None
    return "web" if scheme in _WEB else scheme


def key_opening(post: Post) -> str:
    """What stands before the id in the post's `platform_id`: "twitter:", "telegram:77/", or nothing."""
    if platform_of(post) in (None, "web", "at") or not post.platform_id:
        return ""
    return post.platform_id[: max(post.platform_id.find(":"), post.platform_id.rfind("/")) + 1]


def reddit_kind(id: str) -> str | None:
    """The "t1_" of a comment or the "t3_" of a submission, if the id opens with one."""
    return id[:3] if id.startswith(_REDDIT_KINDS) else None


def _name(post: Post, id: str) -> str:
    """An id in one spelling, after the post's chat if it has one."""
    if reddit_kind(id):
        id = id[3:]
    elif id.endswith(".0") and id[:-2].isdigit():
        id = id[:-2]
    if post.platform_id:
        return opening + id if (opening := key_opening(post)).endswith("/") else id
    return f"{post.chat}/{id}" if post.chat else id


def own_names(post: Post) -> set[str]:
    """The names that a reply to this post may have as its `parent_name`."""
    ids = {post.id, post.platform_id.removeprefix(key_opening(post))} if post.platform_id else {post.id}
    return {_name(post, id) for id in ids}


def parent_name(post: Post) -> str | None:
    """The name under which a reply's parent is sought."""
    return _name(post, post.reply_to) if post.reply_to else None


def quoted_keys(post: Post) -> set[str]:
    """The keys that the quoted post would have on its platform."""
    if not (post.quote and (id := post.quote.id)):
        return set()
    return {key_opening(post) + id, *([as_key(id)] if LONG_ID.fullmatch(id) else [])}


def quoted_accounts(post: Post) -> set[str]:
    """The names of the quoted author: as given, Bluesky's DID, and a bare Mastodon name with its host."""
    if not post.quote:
        return set()
    id, author = post.quote.id or "", post.quote.author
    names = {author} if author else set()
    if id.startswith("at://"):
        names.add(id.split("/")[2])
    if author and "@" not in author[1:] and platform_of(post) == "web":
        host = re.match(r"https?://([^/]+)", id if "://" in id else post.key)
        names.update([f"{author}@{host[1]}"] if host else [])
    return names
