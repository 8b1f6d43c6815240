"""A post's parent, quote, links and chat, from the columns of any table or the fields of a stored post."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from tkr_search.indexing.files.values import (
    NO_VALUE,
    as_id,
    as_text,
    dig,
    name_words,
    objects,
    pick,
    plain_name,
)
from tkr_search.indexing.formats.draft import account_name, bare_id
from tkr_search.indexing.formats.escapes import unescaped
from tkr_search.indexing.formats.links import kept_links, listed_links, text_links, tweet_at
from tkr_search.indexing.formats.privacy import is_private
from tkr_search.indexing.post import Post, Quote, field_key


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_A_POST = _words("tweet tweets post status message msg comment toot note of the str data legacy twitter")
_AN_ADDRESS = _words("url uri link permalink")
_ABOUT_A_PARENT = (
    _A_POST | _AN_ADDRESS | _words("parent in reply replied replying response to id reference referenced")
)
_QUOTE = _words("quote quoted")
_ABOUT_A_QUOTE = _A_POST | _QUOTE | _words("referenced full extended raw retweeted retweet")
_A_NAME = _words("user author account screen name screenname username handle acct")
_AN_AUDIENCE = _words("visibility privacy protected private")
_LINKS = _words("urls links outlinks expanded unwound outbound external")
_ABOUT_LINKS = _A_POST | _LINKS | _words("url link entities in extended")
_CHATS = (
    "chatid channelid peerid groupid roomid chat channel chatname channelname chattitle groupname".split()
)
_NO_POST = (*NO_VALUE, "0", "-1", "False", "false", "FALSE", "root", "none", "-")
_LIKE_AN_ID = re.compile(r"\d+|t[13]_\w+|\w+://\S+|(?=.*\d)[\w.:-]{16,}")
_REFERENCE = re.compile(r"""[{<]([^{}<>]*?\b(replied_to|quoted)\b[^{}<>]*)""")
_REFERENCED_ID = re.compile(r"""\bid["']?[:=] ?["']?(\d+)""")
_LONGEST_ROW_NUMBER = 9


class Conversation(NamedTuple):
    reply_to: str | None = None
    quote: Quote | None = None
    links: tuple[str, ...] = ()
    chat: str | None = None


class ConversationColumns(NamedTuple):
    """The keys that may hold each part of a conversation, the likeliest first."""

    parent: tuple[str, ...]
    quote: tuple[str, ...]  # an object, an id or an address
    quote_author: tuple[str, ...]
    quote_text: tuple[str, ...]
    quote_audience: tuple[str, ...]  # which may say that the quoted post or its account is private
    references: tuple[str, ...]  # which say of another tweet whether it is the parent or the quote
    links: tuple[str, ...]
    chat: tuple[str, ...]
    sure_parent: str | None = None  # a key whose values were seen to be other rows' ids


@lru_cache(maxsize=256)
def conversation_columns(keys: tuple[str, ...]) -> ConversationColumns | None:
    """Finds the keys by their names. None if there are none."""
    words = {key: name_words(key) for key in keys}
    quoting = {key: own - _ABOUT_A_QUOTE for key, own in words.items() if own & _QUOTE}
    parents = sorted(
        (key for key in keys if _names_a_parent(words[key])),
        key=lambda key: ("str" not in words[key], "id" not in words[key], "to" not in words[key]),
    )
    columns = ConversationColumns(
        parent=(*parents, *["reply_id"] * ("aweme_id" in keys and "reply_id" in keys)),  # TikTok
        quote=tuple(
            sorted(
                (key for key, rest in quoting.items() if rest <= _AN_ADDRESS | {"id"}),
                key=lambda key: "str" not in words[key],
            )
        ),
        quote_author=tuple(
            sorted(
                (key for key, rest in quoting.items() if rest and rest <= _A_NAME),
                key=lambda key: words[key].isdisjoint({"screen", "screenname", "username", "handle", "acct"}),
            )
        ),
        quote_text=tuple(
            key
            for key, rest in quoting.items()
            if rest in ({"text"}, {"content"}, {"body"}) or (not rest and len(words[key]) > 1)
        ),
        quote_audience=tuple(key for key, rest in quoting.items() if rest & _AN_AUDIENCE),
        references=tuple(key for key in keys if plain_name(key) in ("referencedtweets", "sourcetweettype")),
        links=tuple(
            key
            for key, own in words.items()
            if (own & _LINKS and own <= _ABOUT_LINKS) or plain_name(key) == "entities"
        ),
        chat=tuple(key for name in _CHATS for key in keys if plain_name(key) == name),
    )
    return columns if any(columns) else None


NO_COLUMNS = ConversationColumns((), (), (), (), (), (), (), ())


def _names_a_parent(words: frozenset[str]) -> bool:
    is_reply = "to" in words and not words.isdisjoint({"reply", "replied", "replying", "response"})
    return words <= _ABOUT_A_PARENT and (is_reply or "parent" in words or words - _A_POST == {"reference"})


def _other_id(value: object) -> str | None:
    """Another post's id, or None for a placeholder or a number that was rounded."""
    if type(value) is str and value.isdigit() and value != "0":
        return value
    id = bare_id(value) or ""
    id = id[:-2] if id.endswith(".0") and id[:-2].lstrip("-").isdigit() else id
    is_rounded = "+" in id and id[0].isdigit()
    return None if not id or id in _NO_POST or is_rounded or " " in id or id[0] in "[{@" else id


def _parent(fields: Mapping[str, Any], columns: ConversationColumns, own_id: str | None) -> str | None:
    if (key := columns.sure_parent) and (id := bare_id(fields.get(key))) in ("0", "0.0"):
        return "0"
    for key in columns.parent:
        value, says_id = fields.get(key), "id" in name_words(key) or key == columns.sure_parent
        if isinstance(value, dict):
            value, says_id = pick(value, "id_str", "id", "uri", "message_id", "reply_to_msg_id"), True
        elif "reference" in name_words(key) and not says_id:
            continue
        if (id := _other_id(value)) and (says_id or _LIKE_AN_ID.fullmatch(id)) and id != own_id:
            if "://" in id and "://" not in (own_id or ""):
                id = tweet_at(id)[0] or id
            return f"{id}.0" if own_id and own_id.endswith(".0") and id.isdigit() else id
    return None


def _references(fields: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, Quote]:
    """The tweets that a row refers to, by the kind of reference."""
    found = {}
    for key in keys:
        if isinstance(value := fields.get(key), str) and value in ("replied_to", "quoted"):
            id, text = (pick(fields, f"sourcetweet_{part}") for part in ("id", "text"))
            found[value] = Quote(_other_id(id), None, _quoted_text(text))
        elif isinstance(value, str):
            for reference, kind in _REFERENCE.findall(value):
                if id := _REFERENCED_ID.search(reference):
                    found[kind] = Quote(id[1])
        else:
            found |= {str(each.get("type")): Quote(as_id(each.get("id"))) for each in objects(value)}
    return found


def _quoted_text(value: object) -> str | None:
    is_text = isinstance(value, str) and value.strip() not in ("", *_NO_POST, "True", "TRUE", "true")
    return unescaped(str(value)) if is_text and not str(value).startswith("{") else None


def _says_private(key: str, value: object) -> bool:
    return is_private({"visibility" if name_words(key) & {"visibility", "privacy"} else "private": value})


def _quote(fields: Mapping[str, Any], columns: ConversationColumns) -> Quote | None:
    id = author = text = None
    for key in columns.quote:
        if isinstance(value := fields.get(key), str) and value.startswith("{"):
            with suppress(ValueError, RecursionError):
                value = json.loads(value)
        if isinstance(value, dict):
            id = _other_id(pick(value, "id_str", "id", "uri"))
            if not is_private(value):
                author = as_id(account_name(pick(value, "author", "user", "account", "username")))
                text = _quoted_text(pick(value, "full_text", "raw_content", "text", "content", "body"))
        elif name_words(key) & {"id", "uri"} or tweet_at(value)[0]:
            id, author = tweet_at(value) if tweet_at(value)[0] else (_other_id(value), None)
        if id or text:
            break
    if any(_says_private(key, fields.get(key)) for key in columns.quote_audience):
        return Quote(id) if id else None
    texts = (_quoted_text(fields.get(key)) for key in columns.quote_text if not tweet_at(fields.get(key))[0])
    if not (text := max(filter(None, [text, *texts]), key=len, default=None)) and not id:
        return None
    names = (as_id(account_name(fields.get(key))) for key in columns.quote_author)
    return Quote(id, author or next((name for name in names if name and name not in NO_VALUE), None), text)


def conversation_in(fields: Mapping[str, Any], columns: ConversationColumns, id: str | None) -> Conversation:
    """What a row says of its conversation. Its chat matters only if its `id` could recur in another."""
    reply_to = _parent(fields, columns, id) if columns.parent else None
    quote = _quote(fields, columns) if columns.quote or columns.quote_text else None
    if columns.references:
        others = _references(fields, columns.references)
        reply_to = reply_to or others.get("replied_to", Quote()).id
        quote = quote or others.get("quoted")
    links: list[str] = []
    for key in columns.links:
        value = fields.get(key)
        links += listed_links(dig(value, "urls") if plain_name(key) == "entities" else value)
    chat = None
    if columns.chat and id and len(id) <= _LONGEST_ROW_NUMBER and id.isdigit():
        names = (fields.get(key) for key in columns.chat)
        chats = (pick(each, "id", "channel_id") if isinstance(each, dict) else each for each in names)
        chat = next(filter(None, map(as_id, chats)), None)
    return Conversation(reply_to, quote, tuple(links), chat)


def with_conversation(post: Post) -> Post:
    """The post with the parent, quote, links and chat that its fields and its text show, if it lacks them."""
    fields = {name: value for name, value in post.fields.items() if field_key(name) not in post.computed}
    columns = conversation_columns(tuple(fields))
    found = conversation_in(fields, columns, post.id) if columns else Conversation()
    quote = post.quote or found.quote
    return replace(
        post,
        reply_to=post.reply_to or (None if post.repost_of else found.reply_to),
        quote=quote,
        links=post.links
        or kept_links(found.links or text_links(as_text(post.text) or ""), quote and quote.id),
        chat=post.chat or (None if post.platform_id else found.chat),
    )
