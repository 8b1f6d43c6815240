"""Which records are private talk. One that names its audience, its recipient or its chat is private unless
that is known to be public."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from tkr_search.indexing.files.values import dig, is_empty, pick, plain_name
from tkr_search.indexing.formats.plain_time import NO_VALUE

_OPEN_AUDIENCES = frozenset(
    "public unlisted home everyone everybody anyone all open visible published".split()
)
_NO_AUDIENCE = ("", *(value.lower() for value in NO_VALUE))
_MEMBERS = frozenset(
    "participants members recipients users conversation conversationid threadname chat channel".split()
)
_SENDERS = frozenset("sender sendername senderid creator from".split())
Test = Callable[[Any], bool]


def is_open_audience(value: object) -> bool:
    """True too if none is named. Under such a column's name, a number is something else."""
    audience = str(pick(value, "value", "type") if isinstance(value, dict) else value).strip().lower()
    return audience in _OPEN_AUDIENCES or audience in _NO_AUDIENCE or audience[0].isdigit()


def is_open_chat(kind: object) -> bool:
    """By Telegram's and Discord's names for the kinds of chat."""
    name = plain_name(kind)
    return name.startswith(("public", "guild")) and "private" not in name


def _is_set(value: object) -> bool:
    return not is_empty(value) and str(value).strip().lower() not in _NO_AUDIENCE


def _is_true(value: object) -> bool:
    return str(value).strip().lower() in ("true", "1", "1.0", "yes")


def _is_closed_chat(chat: object) -> bool:
    """A chat with a `username` has a public address on Telegram, unless it is a person's."""
    kind = dig(chat, "type")
    return (
        bool(kind)
        and not is_open_chat(kind)
        and not (kind in ("channel", "supergroup") and dig(chat, "username"))
    )


def _same_test(names: str, test: Test) -> dict[str, Test]:
    return dict.fromkeys(names.split(), test)


# By the plain name of a key: whether its value makes the record private.
_TESTS = {
    **_same_test("visibility privacy", lambda value: not is_open_audience(value)),
    **_same_test("chattype channeltype", lambda value: _is_set(value) and not is_open_chat(value)),
    **_same_test("chat channel", _is_closed_chat),
    **_same_test(
        "private isprivate isdm isdirect localonly author.protected user.protected userprotected", _is_true
    ),
    **_same_test(
        "recipient recipientid recipients recipientscreenname receiver receiverid dmconversationid", _is_set
    ),
    **_same_test("author user", lambda value: dig(value, "protected") is True),
    "wascomment": lambda value: str(value).lower() == "false",  # in a Reddit inbox
    "subreddittype": lambda value: (
        _is_set(value) and value not in ("public", "restricted", "archived", "user")
    ),
    **_same_test("kind name", lambda value: isinstance(value, str) and value.partition("_")[0] == "t4"),
    "peerid": lambda value: dig(value, "_") in ("PeerUser", "PeerChat"),  # Telethon
}
# Messages that do not say where they were written. A record with all the keys of one of these is private.
_CHAT_LAYOUTS = [
    set(names.split())
    for names in (
        "sendername timestampms",  # Messenger, Instagram
        "sendername isunsent",
        "isfromme",  # iMessage
        "fromme",  # WhatsApp's tools
        "ts clientmsgid",  # Slack
        "ts user type",
        "authorid content attachments reactions",  # DiscordChatExporter's CSV
        "timestamp contents attachments",  # Discord's own data package
    )
]


@lru_cache(maxsize=256)
def _signs(keys: tuple[str, ...]) -> tuple[list[tuple[str, Test]], bool]:
    """The keys whose values to test, and whether the keys alone show a chat."""
    names = {plain_name(key): key for key in keys}
    tests = _TESTS | ({"protected": _is_true} if "screenname" in names else {})
    is_discords = names.keys() >= {"channelid", "mentioneveryone"} and "guildid" not in names
    is_a_chat = is_discords or any(layout <= names.keys() for layout in _CHAT_LAYOUTS)
    return [(key, tests[name]) for name, key in names.items() if name in tests], is_a_chat


def _is_a_conversation(record: dict[str, Any]) -> bool:
    """A list of `messages` with its members named beside it, or with senders in place of authors."""
    if not isinstance(messages := record.get("messages"), list):
        return False
    if is_open_chat(record.get("type")) or is_open_chat(dig(record, "channel", "type")):
        return False
    has_senders = any(
        isinstance(each, dict) and _SENDERS & set(map(plain_name, each)) for each in messages[:1]
    )
    return has_senders or not _MEMBERS.isdisjoint(map(plain_name, record))


def is_private(record: dict[str, Any]) -> bool:
    """Whether the record, or all that it wraps, is not known to be public."""
    tests, is_a_chat = _signs(tuple(record))
    return is_a_chat or any(test(record[key]) for key, test in tests) or _is_a_conversation(record)
