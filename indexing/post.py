"""A post, and what makes two posts the same one."""

import re
from collections.abc import Mapping
from functools import lru_cache
from hashlib import blake2b
from types import MappingProxyType
from typing import Any, NamedTuple, Self

Value = str | int | float | bool
LARGEST_EXACT_FLOAT = 2**53
_NO_FIELDS: Mapping[str, Value] = MappingProxyType({})
_BETWEEN_WORDS = re.compile(r"[\s\x00-\x1f_-]+")


def digest(*parts: str | None) -> str:
    return blake2b("\0".join(part or "" for part in parts).encode(), digest_size=12).hexdigest()


@lru_cache(maxsize=1024)
def field_key(name: str) -> str:
    """One name for the fields "Retweet Count" and "retweet_count"."""
    return _BETWEEN_WORDS.sub("_", name.strip().lower())


class _Parts(NamedTuple):
    id: str
    text: str
    author: str | None = None
    created_at: str | None = None
    lang: str | None = None
    platform_id: str | None = None


class Post(_Parts):
    """A tuple of id, text, author, created_at, lang and platform_id, with details that go by name only.

    `created_at` is UTC, spelled 2013-06-21T04:05:00Z, so that times sort as text. `lang` is as the file gave
    it. `platform_id` is set only when a platform vouches for the id: "twitter:123", or a post's URI.

    The details are `fields`, the record's other values; `language`, the code found at indexing; `aliases`,
    the author's other names; and `repost_of`, the `platform_id` of the post that this one passes on.
    """

    fields: Mapping[str, Value] = _NO_FIELDS
    language: str | None = None
    aliases: tuple[str, ...] = ()
    repost_of: str | None = None

    def __new__(cls, *parts: Any, **named: Any) -> Self:
        if not named:
            return super().__new__(cls, *parts)
        details = {name: named.pop(name) for name in DETAILS if name in named}
        return super().__new__(cls, *parts, **named)._with(details)

    def _with(self, details: Mapping[str, Any]) -> Self:
        for name, value in details.items():
            if value:
                setattr(self, name, tuple(value) if name == "aliases" else value)
        return self

    def _replace(self, /, **changes: Any) -> Self:
        return type(self)(**self._asdict() | self.details | changes)

    @property
    def details(self) -> dict[str, Any]:
        """Those that are set."""
        return {name: value for name, value in vars(self).items() if value and name in DETAILS}

    @property
    def key(self) -> str:
        """Row numbers recur between files, so only a platform's id identifies a post alone."""
        return self.platform_id or digest(self.id, self.text)

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"language": None} | self.details | {"fields": dict(self.fields)}


DETAILS = ("language", "fields", "aliases", "repost_of")


def stand_in_id(text: str, author: str | None, created_at: str | None) -> str:
    """The id of a post that came without one."""
    return digest(text, author, created_at)


def reconciled(stored: Post, new: Post) -> Post:
    """What to keep when a post comes again; `stored` itself if nothing changes.

    New text is an edit and wins, unless it is an earlier version or only the stored text cut short. With the
    same text, each fills in what the other lacks, and a field takes its new value.
    """
    if _is_earlier_version(new, stored) or (new.text != stored.text and is_cut_from(new.text, stored.text)):
        return stored
    renewed = set(map(field_key, new.fields))
    fields = {name: value for name, value in stored.fields.items() if field_key(name) not in renewed}
    details = {
        "fields": fields | dict(new.fields),
        "aliases": sorted({*stored.aliases, *new.aliases}),
        "repost_of": new.repost_of or stored.repost_of,
    }
    if new.text != stored.text or _is_earlier_version(stored, new):
        return new._replace(**details)
    parts = (min(filter(None, values), default=values[0]) for values in zip(stored, new, strict=True))
    kept = Post(*parts, **details)
    kept.language = stored.language if kept.lang == stored.lang else new.language
    return stored if kept == stored and kept.details == stored.details else kept


def _is_earlier_version(post: Post, other: Post) -> bool:
    """Each version of an edited tweet has the first one's `platform_id`, and a larger id of its own."""
    are_tweets = (post.platform_id or "").startswith("twitter:") and post.id.isdigit() and other.id.isdigit()
    return are_tweets and (len(post.id), post.id) < (len(other.id), other.id)


def is_cut_from(cut: str, whole: str) -> bool:
    """Whether `cut` is `whole` as APIs shorten it: its opening, an ellipsis, and perhaps a link."""
    opening, ellipsis, rest = cut.rpartition("…")
    is_cut = bool(ellipsis and opening) and (not rest or rest.startswith(" https://t.co/"))
    return is_cut and whole.startswith(opening) and whole[len(opening) :][:1] not in ("", "…")


class Analysis(NamedTuple):
    """Copies of a text share a `fingerprint` and count once. `concepts` holds one spelling of each."""

    fingerprint: str
    hashtags: tuple[str, ...]
    concepts: tuple[str, ...]
    terms: str


AnalyzedPost = tuple[Post, Analysis]
