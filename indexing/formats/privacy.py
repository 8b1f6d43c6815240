"""Tells private talk from public posts.

A platform's own field for the audience or the chat makes a record private unless its value is known to be
public. A column of the same name in any other table may be the user's own, so there the value must be known
to be private.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from tkr_search.indexing.files.values import NO_VALUE, dig, is_empty, name_words, pick, plain_name

_Test = Callable[[Any], bool]  # whether a key's value makes its record private


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


_NO_VALUE = ("", *(value.lower() for value in NO_VALUE))
_OPEN_AUDIENCES = _set("public unlisted home everyone everybody anyone all open visible published")
_CLOSED_AUDIENCE = re.compile(
    r"(?:only|all|close|my)?(?:private|direct|dm|followers?|friends?(?:offriends)?|mutuals?|specified|list"
    r"|local|limited|circle|protected|connections|members?|self|me|custom|secret|closed|hidden|restricted)"
    r"(?:only|message)?"
)
_CLOSED_CHAT_WORDS = _set(
    "private direct dm im mpim secret saved chat group supergroup email sms whatsapp messenger imessage slack"
)
_OPEN_SUBREDDITS = ("public", "restricted", "archived", "user")
_OTHERS = _set("quote quoted retweeted referenced reply replied parent mentions")

# Keys, by their plain names, that show a record to be a platform's own.
_STATUS_MARKS = _set(
    """spoilertext reblogscount inreplytoaccountid mediaattachments acct account.acct status.visibility
    localonly renoteid renotecount"""
)
_CHAT_MARKS = _set("guild guildid guild.id chatid chat.id mentioneveryone threadparentmessageid")
_TWEET_MARKS = _set("tweetid tweeturl retweets retweetcount inreplytostatusid")
_HANDLES = _set("screenname username userscreenname handle")
_MEMBERS = _set("participants members recipients users conversation conversationid threadname chat channel")
_SENDERS = _set("sender sendername senderid creator from")
# Messages that do not say where they were written. A record with all the keys of one of these is private.
_CHAT_LAYOUTS = [
    _set("sendername timestampms"),  # Messenger, Instagram
    _set("sendername isunsent"),
    _set("isfromme"),  # iMessage
    _set("fromme"),  # WhatsApp's tools
    _set("ts clientmsgid"),  # Slack
    _set("authorid content attachments reactions"),  # DiscordChatExporter's CSV
    _set("timestamp contents attachments"),  # Discord's own data package
    _set("from to subject"),  # mail, and the messages of Reddit and LinkedIn
]
# The same, unless it or its wrapper names a public chat: Discord's messages, from its API and its exporters.
_DISCORD_LAYOUTS = [
    _set("timestampedited content"),
    _set("callendedtimestamp content"),
    _set("channelid mentioneveryone"),
    _set("channelid editedtimestamp"),
    _set("channelid createdtimestamp"),
    _set("channelid tts"),
]
_SAID = _set("message msg body messagetext")
_CHATTERS = _set("sender sendername senderid contact")
_WHATSAPP_TABLES = [_set(f"date time {who} message") for who in ("author", "user", "username", "name")]
_PUBLIC_MARKS = _TWEET_MARKS | _set(
    "url link permalink subreddit likes likecount shares views forwards hashtags platform postid commentid"
)
_TALK = _set(
    """chat chats conversation conversations inbox outbox mailbox mail mails email emails private secret sms
    mms dms pms ims mpims whatsapp messenger imessage imessages slack"""
)
_RECIPIENT = (
    r"(?:message|dm|target)?(?:recipient|receiver)s?\.?(?:user|screen|display|full|profile)?"
    r"(?:(?:id|name|handle|url|email|address|phone|number)s?|idstr)?"
)


def _spelling(value: object) -> str:
    return str(value).strip().lower()


def _is_set(value: object) -> bool:
    return not is_empty(value) and _spelling(value) not in _NO_VALUE


def _is_true(value: object) -> bool:
    return _spelling(value) in ("true", "1", "1.0", "yes")


def _may_be_closed_audience(value: object) -> bool:
    """Whether a platform's value names an audience that is not known to be everyone. A number names none."""
    audience = _spelling(pick(value, "value", "type") if isinstance(value, dict) else value)
    return not (audience in _OPEN_AUDIENCES or audience in _NO_VALUE or audience[0].isdigit())


def _is_closed_audience(value: object) -> bool:
    """Whether any table's value is a known name for a closed audience. An object is a platform's value."""
    if isinstance(value, dict):
        return _may_be_closed_audience(value)
    return bool(_CLOSED_AUDIENCE.fullmatch(plain_name(str(value))))


def is_open_chat(kind: object) -> bool:
    """Whether this is Telegram's, Discord's or Reddit's name for a public kind of chat."""
    name = plain_name(str(kind))
    return name.startswith(("public", "guild")) and "private" not in name


def _may_be_closed_kind(kind: object) -> bool:
    return _is_set(kind) and not is_open_chat(kind)


def _is_closed_kind(kind: object) -> bool:
    """Whether any table's value is a known name for a closed kind of chat."""
    words = {_spelling(kind), *name_words(str(kind))}
    return not is_open_chat(kind) and not words.isdisjoint(_CLOSED_CHAT_WORDS)


def _may_be_closed_chat(chat: object) -> bool:
    """Whether a platform's object for a chat is not known to be public. A Telegram channel or supergroup with
    a `username` has a public address."""
    kind = dig(chat, "type")
    has_address = kind in ("channel", "supergroup") and dig(chat, "username")
    return bool(kind) and not is_open_chat(kind) and not has_address


def _is_closed_channel(channel: object) -> bool:
    """Whether a `channel` object is a closed chat, and not, say, YouTube's. Discord numbers its kinds."""
    kind = dig(channel, "type")
    return _may_be_closed_chat(channel) and (isinstance(kind, int) or _is_closed_kind(kind))


def _is_protected(account: object) -> bool:
    keys = ("protected", "is_private", "isPrivate", "private")
    return isinstance(account, dict) and any(key in account and _is_true(account[key]) for key in keys)


def _value_tests(names: frozenset[str], is_status: bool) -> dict[str, _Test]:
    """The tests for a record with these plain names, each under a pattern for the keys that it applies to."""
    is_chat = bool(names & _CHAT_MARKS)
    tests: dict[str, _Test] = {
        r"(?:status|post|toot)?(?:visibility|privacy)": (
            _may_be_closed_audience if is_status or names & _STATUS_MARKS else _is_closed_audience
        ),
        r"(?:chat|channel|conversation)\.?type": _may_be_closed_kind if is_chat else _is_closed_kind,
        "chat": _may_be_closed_chat,
        "channel": _may_be_closed_chat if is_chat else _is_closed_channel,
        r"(?:is)?private(?:account)?|isdm|isdirect|localonly": _is_true,
        r"(?:author|user|owner|account)\.?(?:is)?(?:protected|private)": _is_true,
        "author|user|owner|account": _is_protected,
        "dmconversationid|messagecreate": _is_set,  # X
        "wascomment": lambda value: _spelling(value) == "false",  # in a Reddit inbox
        "subreddittype": lambda value: _is_set(value) and _spelling(value) not in _OPEN_SUBREDDITS,
        "^(?:kind|name)": lambda value: isinstance(value, str) and value.partition("_")[0] == "t4",
        "peerid": lambda value: dig(value, "_") in ("PeerUser", "PeerChat"),  # Telethon
    }
    if names & _HANDLES:
        tests["(?:is)?protected"] = _is_true
    if names >= {"ts", "user"}:  # Slack
        tests["^type"] = lambda value: value == "message"
    if "channelid" in names:  # Discord's numbers for a direct chat, a group and a private thread
        tests["channeltype"] = lambda value: str(value) in ("1", "3", "12")
    if "body" in names and "wascomment" not in names:  # Reddit
        tests |= {"^id": lambda value: str(value).startswith("t4_"), "dest": _is_set}
    if not names & _TWEET_MARKS:  # a reply is addressed to someone too
        tests[_RECIPIENT] = _is_set
        tests["target"] = lambda value: _is_set(dig(value, "recipient_id"))
        if names & {"from", "sender"} and names & {"message", "body"}:
            tests["to"] = _is_set
    return tests


@lru_cache(maxsize=256)
def _signs(keys: tuple[str, ...], is_status: bool) -> tuple[list[tuple[str, _Test]], bool, bool]:
    """The keys whose values to test, and whether the keys alone show a chat that is closed, or may be.

    A flattened key such as "status.visibility" counts, unless it tells of another post or its author.
    """
    names = frozenset(map(plain_name, keys))
    own = [key for key in keys if _OTHERS.isdisjoint(name_words(key))]
    tests = []
    for pattern, test in _value_tests(names, is_status).items():
        matches = re.compile(rf"(?:.*\.)?(?:{pattern})").fullmatch
        tests += [(key, test) for key in own if matches(plain_name(key))]
    is_closed = any(layout <= names for layout in _CHAT_LAYOUTS)
    return tests, is_closed, any(layout <= names for layout in _DISCORD_LAYOUTS) or _is_chat_table(names)


def _is_chat_table(names: frozenset[str]) -> bool:
    """Whether the columns are a sender and a message, with nothing that only a public post has."""
    says_message = names & _SAID or (names & {"text", "content"} and "id" not in names)
    has_sender = names & _CHATTERS or ("from" in names and names & _SAID)
    is_table = (says_message and has_sender) or names - {""} in _WHATSAPP_TABLES
    return bool(is_table) and names.isdisjoint(_PUBLIC_MARKS)


def names_open_chat(record: dict[str, Any]) -> bool:
    """Whether a message, or the object around a list of them, says that its chat is public."""
    kinds = (record.get("type"), dig(record, "channel", "type"), pick(record, "channel_type", "chat_type"))
    has_address = dig(record, "chat", "type") and not _may_be_closed_chat(record["chat"])
    guild = pick(record, "guild_id", "guild.id") or dig(record, "guild", "id")
    return any(map(is_open_chat, kinds)) or bool(has_address) or (_is_set(guild) and str(guild) != "0")


def names_private_talk(key: str) -> bool:
    """Whether a key such as "inbox" says that what lies under it is private."""
    return not name_words(key).isdisjoint(_TALK)


def _is_conversation(record: dict[str, Any]) -> bool:
    """Whether it has a list of `messages`, with members named beside it or senders in place of authors."""
    if not isinstance(messages := record.get("messages"), list):
        return False
    if is_open_chat(record.get("type")) or is_open_chat(dig(record, "channel", "type")):
        return False
    has_senders = any(
        isinstance(each, dict) and _SENDERS & set(map(plain_name, each)) for each in messages[:1]
    )
    return has_senders or not _MEMBERS.isdisjoint(map(plain_name, record))


def is_private(record: dict[str, Any], is_status: bool = False, in_open_chat: bool = False) -> bool:
    """Whether the record, with all that it wraps, is private talk. `is_status` says that it is Mastodon's."""
    tests, is_closed, is_chat = _signs(tuple(record), is_status or isinstance(record.get("account"), dict))
    if is_closed or (is_chat and not in_open_chat and not names_open_chat(record)):
        return True
    return any(test(record[key]) for key, test in tests) or _is_conversation(record)
