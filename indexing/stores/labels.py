"""Labels: what a post is selected and counted by, apart from its text and time.

A label is one string of a name, a key and a spelling. Every condition is then a range of strings, and one
index serves any number of fields. A key opens with its kind, and numbers and times sort as text.

    airline ␟ tunited ␟ United        likes ␟ nc008000000000000 ␟ 3        AUTHOR ␟ tada ␟ Ada
"""

import re
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import regex

from tkr_search.indexing import ids
from tkr_search.indexing.post import LARGEST_EXACT_FLOAT, Post, Value, digest, field_key
from tkr_search.indexing.text.cleanup import fold, retweeted_handles
from tkr_search.indexing.text.quotations import quoting_fields
from tkr_search.indexing.times import parse_time

# In capitals, which no field's name has.
AUTHOR, ALIAS, LANGUAGE, MENTION, REPOSTED, REPOST_OF = (
    "AUTHOR ALIAS LANGUAGE MENTION REPOSTED REPOST".split()
)
# An edited tweet's latest id; the fields that `--store-as` wrote; a post that may hold another's words.
VERSION, COMPUTED, QUOTING = "VERSION", "COMPUTED", "QUOTING"
# The name of a reply's parent; a post's names other than its id; the quoted post's keys and accounts.
REPLY_TO, KNOWN_AS, QUOTED, QUOTED_AUTHOR = "REPLY", "KNOWN", "QUOTED", "QUOTEE"
KINDS = TEXT, NUMBER, TIME, TRUTH = ("t", "n", "d", "b")
_GAP, _PAST_GAP = "\x1f", "\x20"
_LONGEST_KEY = 200
_MOST_MENTIONS = 1000
_INVISIBLE = regex.compile(r"[\p{Cf}\x00-\x08\x0e-\x1b]")
_NUMBER = re.compile(
    r"[+-]?(?:(?:0|[1-9][0-9]*|[1-9][0-9]{0,2}(?:,[0-9]{3})+)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-][0-9]{1,2})?"
    r"|[+-]?[1-9](?:\.[0-9]+)?[eE][0-9]{1,2}"
)
_PADDED_FRACTION = re.compile(r"[^.eE]*(\.[0-9]*[1-9]0+)")
_TIME = re.compile(r"\d{4}[-/]\d\d?[-/]\d|\d\d?[-/.]\d\d?[-/.]\d{4}|\w{3},? [\w ,:+]*\d{4}|\d\d? \w+ \d{4}")
_PROFILE = re.compile(r"https?://([^/]+)/(?:users/|@)([^/@]+)/?")
_MENTION = re.compile(r"[@＠](?<![\w@/].)\w{1,40}(?:@[\w-]+(?:\.[\w-]+)+|(?:\.[\w-]+){0,5}\.social)?")
_BLUESKY_HANDLE = re.compile(r"@(?<![\w@/].)[\w-]+(?:\.[\w-]+)+")

Span = tuple[str, str]  # from the first label on, up to but without the second


class Match(NamedTuple):
    """The posts with a label in any of the spans or, if not `wanted`, all others."""

    spans: tuple[Span, ...]
    wanted: bool = True

    @property
    def keeps_copies_together(self) -> bool:
        """Whether it takes all copies of a text or none.

        Copies have one language, but an English one may have none.
        """
        english = key_span(LANGUAGE, f"{TEXT}en")[0]
        return all(label_name(low) == LANGUAGE and not low <= english < high for low, high in self.spans)

    @property
    def is_narrow(self) -> bool:
        """Whether it names values, and not a range or a language, which most posts may share."""
        return all(
            label_name(low) != LANGUAGE and high == low[:-1] + _PAST_GAP and low.count(_GAP) == 2
            for low, high in self.spans
        )


def author_key(author: str) -> str:
    """The key of an account: the same for "@Ada" and "ada", or a Mastodon address and its name@host."""
    name = _INVISIBLE.sub("", author).strip()
    profile = _PROFILE.fullmatch(name)
    return text_key(f"{profile[2]}@{profile[1]}" if profile else name.lstrip("@＠"))


def text_key(text: str) -> str:
    plain = " ".join(
        fold(text if text.isascii() and text.isprintable() else _INVISIBLE.sub("", text)).split()
    )
    return TEXT + (plain if len(plain) <= _LONGEST_KEY else digest(plain))


def number_key(number: float) -> str:
    """A key that sorts as text in the order of the numbers."""
    [bits] = struct.unpack(">Q", struct.pack(">d", number + 0.0))
    return f"{NUMBER}{bits ^ (2**64 - 1 if number < 0 else 2**63):016x}"


def as_number(text: str) -> float | None:
    """The text's value, or None if it is no number, a code such as 007, or an id too long to be exact."""
    number = float(text.replace(",", "")) if _NUMBER.fullmatch(text) else None
    return (
        None if number is None or (abs(number) >= LARGEST_EXACT_FLOAT and "e" not in text.lower()) else number
    )


def sort_key(value: Value) -> str:
    """The key of a field's value, by which it is matched and sorted: a truth value, number, time or text."""
    spelling = str(value).strip()
    if spelling.lower() in ("true", "false"):
        return TRUTH + spelling.lower()
    if (number := as_number(spelling)) is not None:
        # 1.10 may be a version, so it is not 1.1, though it sorts as the same number.
        padded = _PADDED_FRACTION.fullmatch(spelling)
        return number_key(number) + (padded[1] if padded else "")
    if _TIME.match(spelling):
        with suppress(ValueError):
            return f"{TIME}{parse_time(spelling)}"
    return text_key(spelling)


def _label(name: str, key: str, spelling: str) -> str:
    return f"{name}{_GAP}{key}{_GAP}{'' if spelling == key[1:] else spelling}"


@lru_cache(maxsize=1 << 14, typed=True)
def _field_label(name: str, value: Value) -> str:
    return _label(field_key(name), sort_key(value), str(value).strip())


@lru_cache(maxsize=1 << 14)
def _name_label(name: str, account: str) -> str:
    return _label(name, author_key(account), account.lstrip("@＠")[:_LONGEST_KEY])


def id_label(name: str, id: str) -> str:
    """The label of an id, which unlike a value is matched exactly."""
    return f"{name}{_GAP}{TEXT}{id if len(id) <= _LONGEST_KEY and id.isprintable() else digest(id)}{_GAP}"


def _conversation_labels(post: Post) -> list[str]:
    has_one_name = post.id.isalnum() and not post.chat and post.platform_id in (None, f"twitter:{post.id}")
    labels = [] if has_one_name else [id_label(KNOWN_AS, name) for name in ids.own_names(post) - {post.id}]
    if parent := ids.parent_name(post):
        labels.append(id_label(REPLY_TO, parent))
    if post.quote:
        labels += _account_labels(QUOTED, sorted(ids.quoted_keys(post)))
        labels += _account_labels(QUOTED_AUTHOR, sorted(ids.quoted_accounts(post)))
    return labels


def _mentions(post: Post) -> list[str]:
    text, pattern = post.text, _BLUESKY_HANDLE if (post.platform_id or "").startswith("at://") else _MENTION
    found = pattern.findall(text)
    return found[:-1] if found and text.startswith("RT ") and text.endswith(f"{found[-1]}…") else found


def _account_labels(name: str, accounts: Sequence[str]) -> list[str]:
    """One label for each account, however many times and ways it is spelled."""
    labels = [_name_label(name, account) for account in accounts[:_MOST_MENTIONS]]
    return labels if len(labels) < 2 else list({label.split(_GAP)[1]: label for label in labels}.values())


def post_labels(post: Post) -> list[str]:
    """All the labels that a store keeps for the post."""
    labels = [_field_label(name, value) for name, value in post.fields.items()]
    for name, single in ((AUTHOR, post.author), (LANGUAGE, post.language), (REPOST_OF, post.repost_of)):
        if single:
            labels.append(_name_label(name, single))
    if post.platform_id and post.platform_id.startswith("twitter:") and post.platform_id[8:] != post.id:
        labels.append(_name_label(VERSION, f"twitter:{post.id}"))
    labels += _conversation_labels(post)
    if post.quote or (post.fields and quoting_fields(post)):
        labels.append(_label(QUOTING, TEXT, ""))
    labels += (_name_label(COMPUTED, field) for field in post.computed)
    if post.aliases:
        labels += _account_labels(ALIAS, post.aliases)
    if "@" in post.text or "＠" in post.text:
        labels += _account_labels(MENTION, _mentions(post))
        if retweeted := retweeted_handles(post.text):
            labels += _account_labels(REPOSTED, retweeted)
    return labels


def labels_named(post: Post, name: str) -> list[str]:
    """The post's labels of one name, which is a field's, AUTHOR, LANGUAGE, MENTION or REPOSTED."""
    if name in (MENTION, REPOSTED):
        return _account_labels(name, _mentions(post) if name == MENTION else retweeted_handles(post.text))
    if name in (AUTHOR, LANGUAGE):
        return [_name_label(name, own)] if (own := post.author if name == AUTHOR else post.language) else []
    return [_field_label(own, value) for own, value in post.fields.items() if field_key(own) == name]


def label_key(label: str) -> str:
    return label.split(_GAP, 2)[1]


def label_spelling(label: str) -> str:
    _, key, spelling = label.split(_GAP, 2)
    return spelling or key[1:]


def label_name(label: str) -> str:
    return label.partition(_GAP)[0]


def label_span(name: str, opening: str = "") -> Span:
    """The span of all labels of that name, or of those whose key has that opening, such as a kind."""
    low = f"{name}{_GAP}{opening}"
    return low, low[:-1] + chr(ord(low[-1]) + 1)


def key_span(name: str, key: str) -> Span:
    """The span of the labels of that name and key, in any spelling."""
    return f"{name}{_GAP}{key}{_GAP}", f"{name}{_GAP}{key}{_PAST_GAP}"


def by_account(names: Iterable[str], accounts: Iterable[str]) -> Match:
    """Matches the posts that have any of the accounts in a label of any of those names."""
    keys = sorted(set(map(author_key, accounts)))
    return Match(tuple(key_span(name, key) for name in names for key in keys))


class ValueCount(NamedTuple):
    key: str
    value: Value
    posts: int


def value_counts(counted: Iterable[tuple[str, int]]) -> list[ValueCount]:
    """Adds up counts of one name's labels by value, in order of key. Each has its commonest spelling."""
    by_key: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label, posts in counted:
        by_key[label_key(label)][label_spelling(label)] += posts
    return [
        ValueCount(key, _value(key, min(own, key=lambda spelling: (-own[spelling], spelling))), own.total())
        for key, own in sorted(by_key.items())
    ]


def _value(key: str, spelling: str) -> Value:
    if key[0] == NUMBER and "." not in key and (number := as_number(spelling)) is not None:
        return int(number) if number.is_integer() and abs(number) < LARGEST_EXACT_FLOAT else number
    return key[1:] == "true" if key[0] == TRUTH else spelling
