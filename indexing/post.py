"""A post, and what makes two posts the same one."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from hashlib import blake2b
from operator import attrgetter
from typing import Any, NamedTuple

Value = str | int | float | bool
LARGEST_EXACT_FLOAT = 2**53
# A store keeps a column for each of the parts, and the details together.
PARTS = ("id", "text", "author", "created_at", "lang", "platform_id")
_DETAILS = ("language", "fields", "aliases", "repost_of", "computed", "reply_to", "quote", "links", "chat")
_BETWEEN_WORDS = re.compile(r"[\s\x00-\x1f_-]+")
# As a spreadsheet leaves a long number: 1.23457E+18, that written out, or only its first 15 digits.
ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+|(?:\d{6,}0{6}|\d{15}00+)(?:[.,]0+)?")
_parts, _values = attrgetter(*PARTS), attrgetter(*PARTS, *_DETAILS)


def digest(*parts: str | None) -> str:
    """A short hash of the parts, the same in every process."""
    return blake2b("\0".join([part or "" for part in parts]).encode(), digest_size=12).hexdigest()


@lru_cache(maxsize=1024)
def field_key(name: str) -> str:
    """One name for the fields "Retweet Count" and "retweet_count"."""
    return _BETWEEN_WORDS.sub("_", name.strip().lower())


class Quote(NamedTuple):
    """The post that another quotes, as far as the file gave it. It is never the quoting author's words."""

    id: str | None = None
    author: str | None = None
    text: str | None = None


class Former(NamedTuple):
    """A record as earlier releases read it: its key, and those of its fields that now serve as parts."""

    key: str
    taken_fields: frozenset[str]


@dataclass(frozen=True, eq=False)
class Post:
    """One post. Two are equal if all of these but the last two are.

    `created_at` is UTC, spelled 2013-06-21T04:05:00Z, so that times sort as text. `lang` is as the file gave
    it, and `language` the code found at indexing. `platform_id` is set only when a platform vouches for the
    id: "twitter:123", or a post's URI.

    `fields` are the record's other values, and `computed` names those that a `--store-as` wrote. `aliases`
    are the author's other names. `repost_of` is the `platform_id` of the post that this one passes on.
    `links` are the expanded addresses of its links.

    `reply_to` is the parent's id as the file gave it, with no platform before it, and so is `quote.id`. It
    names the post whose `id` it is, or whose `platform_id` is or ends in it, within the same platform and
    chat. Both are read from the reply's own `platform_id`, which is "PLATFORM:ID", "PLATFORM:CHAT/ID" where
    each chat numbers its own posts, or a URI. A post without one looks among the others without one that have
    the same `chat`: a plain table's chat or channel, set only if ids start again in each. Reddit's "t1_" or
    "t3_" may stand before the id.

    `table` is a mark of the file that a post with a short id came from, since such ids recur in other files.
    Only a store keeps it: it is not compared, and not in the post's JSON. `former` is set if earlier
    releases may have read the same record otherwise. It goes no further than indexing.
    """

    id: str
    text: str
    author: str | None = None
    created_at: str | None = None
    lang: str | None = None
    platform_id: str | None = None
    language: str | None = None
    fields: Mapping[str, Value] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()
    repost_of: str | None = None
    computed: tuple[str, ...] = ()
    reply_to: str | None = None
    quote: Quote | None = None
    links: tuple[str, ...] = ()
    chat: str | None = None
    table: str | None = field(default=None, repr=False)
    former: Former | None = field(default=None, repr=False)

    def __eq__(self, other: object) -> bool:
        """A post that a search found equals the same post from anywhere else."""
        return _values(self) == _values(other) if isinstance(other, Post) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.parts)

    @classmethod
    def from_stored(cls, parts: Any, details: dict[str, Any]) -> "Post":
        """Makes a post from its `parts` and `details`, after they have been through JSON."""
        typed: dict[str, Any] = {
            name: tuple(details[name]) for name in ("aliases", "computed", "links") if name in details
        }
        if "quote" in details:
            typed["quote"] = Quote(**details["quote"])
        return cls(*parts, **details | typed)

    @classmethod
    def from_attributes(cls, attributes: dict[str, Any]) -> "Post":
        """The post that has all these attributes. A frozen class's `__init__` takes several times as long."""
        object.__setattr__(post := object.__new__(cls), "__dict__", attributes)
        return post

    @property
    def parts(self) -> tuple[Any, ...]:
        return _parts(self)

    @property
    def details(self) -> dict[str, Any]:
        """The values other than `parts` that are set, by name, as JSON takes them."""
        details = {name: value for name in (*_DETAILS, "table") if (value := getattr(self, name))}
        return details | {"quote": self.quote._asdict()} if self.quote else details

    @property
    def key(self) -> str:
        """The string that identifies the post in a store.

        Row numbers recur between files, and many posts share a rounded id, so only a platform's id will do
        alone.
        """
        if self.platform_id:
            return self.platform_id
        if ROUNDED_ID.fullmatch(self.id):
            return digest(self.id, self.text, self.author, self.created_at)
        return digest(self.id, self.text)

    def as_json(self) -> dict[str, Any]:
        parts = dict(zip(PARTS, self.parts, strict=True))
        details = self.details
        details.pop("table", None)
        return parts | {"language": None, "fields": {}} | details


def stand_in_id(text: str, author: str | None, created_at: str | None) -> str:
    """The id of a post that came without one."""
    return digest(text, author, created_at)


def reconciled(stored: Post, new: Post) -> Post:
    """The post to keep when a stored one comes again; `stored` itself if nothing changes.

    New text is an edit and wins, unless it is an earlier version or only the stored text cut short. With the
    same text, each fills in what the other lacks, and a field takes its new value.
    """
    if _is_earlier_version(new, stored) or (new.text != stored.text and _is_cut_from(new.text, stored.text)):
        new = replace(stored, **_conversation(new, stored))
        return stored if new == stored else new
    new = replace(
        with_fields(stored, new.fields, new.computed),
        aliases=tuple(sorted({*stored.aliases, *new.aliases})),
        repost_of=new.repost_of or stored.repost_of,
        table=stored.table or new.table,
        **_conversation(stored, new),
        **_newer_parts(stored, new),
    )
    return stored if new == stored and new.table == stored.table else new


def _conversation(older: Post, newer: Post) -> dict[str, Any]:
    """The newer post's parent, quote, links and chat, and the older one's where it lacks them."""
    has_same_links = older.text == newer.text or _is_cut_from(older.text, newer.text)
    return {
        "reply_to": newer.reply_to or older.reply_to,
        "quote": _fuller_quote(older.quote, newer.quote),
        "links": newer.links or (older.links if has_same_links else ()),
        "chat": newer.chat or older.chat,
    }


def _fuller_quote(older: Quote | None, newer: Quote | None) -> Quote | None:
    if not (older and newer) or (older.id and newer.id and older.id != newer.id):
        return newer or older
    text = older.text if _is_cut_from(newer.text or "", older.text or "") else newer.text or older.text
    return Quote(newer.id or older.id, newer.author or older.author, text)


def with_fields(post: Post, fields: Mapping[str, Value], computed: Collection[str] = ()) -> Post:
    """The post with those fields added or replaced. `computed` has the keys of those that tkr wrote."""
    renewed = set(map(field_key, fields))
    others = {name: value for name, value in post.fields.items() if field_key(name) not in renewed}
    return replace(
        post, fields=others | dict(fields), computed=tuple(sorted({*post.computed} - renewed | {*computed}))
    )


def _newer_parts(stored: Post, new: Post) -> dict[str, Any]:
    if new.text != stored.text or _is_earlier_version(stored, new):
        return dict(zip(PARTS, new.parts, strict=True), language=new.language)
    pairs = zip(PARTS, stored.parts, new.parts, strict=True)
    parts = {name: min(filter(None, values), default=None) for name, *values in pairs}
    return parts | {
        "id": parts["id"] or "",
        "language": (stored if parts["lang"] == stored.lang else new).language,
    }


def _is_earlier_version(post: Post, other: Post) -> bool:
    """Whether `post` was edited into `other`.

    Versions share a `platform_id`, and later ones have larger ids.
    """
    are_tweets = (post.platform_id or "").startswith("twitter:") and post.id.isdigit() and other.id.isdigit()
    return are_tweets and (len(post.id), post.id) < (len(other.id), other.id)


def _is_cut_from(cut: str, whole: str) -> bool:
    """Whether `cut` is `whole` as APIs shorten it: its opening, an ellipsis, and perhaps a link."""
    opening, ellipsis, rest = cut.rpartition("…")
    is_cut = bool(ellipsis and opening) and (not rest or rest.startswith(" https://t.co/"))
    return is_cut and whole.startswith(opening) and whole[len(opening) :][:1] not in ("", "…")


class Analysis(NamedTuple):
    """What a store keeps about a text: its hashtags, one spelling of each concept, and its search terms.

    Copies of a text share a `fingerprint` and count once.
    """

    fingerprint: str
    hashtags: tuple[str, ...]
    concepts: tuple[str, ...]
    terms: str


AnalyzedPost = tuple[Post, Analysis]
