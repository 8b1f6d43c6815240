"""A post, and what makes two posts the same one."""

from hashlib import blake2b
from typing import NamedTuple


def digest(*parts: str | None) -> str:
    return blake2b("\0".join(part or "" for part in parts).encode(), digest_size=12).hexdigest()


class Post(NamedTuple):
    """`created_at` is UTC, spelled 2013-06-21T04:05:00Z, so that times sort as text.

    `platform_id` is set only when a platform vouches for the id: "twitter:123", or a post's URI.
    """

    id: str
    text: str
    author: str | None = None
    created_at: str | None = None
    lang: str | None = None
    platform_id: str | None = None

    @property
    def key(self) -> str:
        """Row numbers recur between files, so only a platform's id identifies a post alone."""
        return self.platform_id or digest(self.id, self.text)


def stand_in_id(text: str, author: str | None, created_at: str | None) -> str:
    """The id of a post that came without one."""
    return digest(text, author, created_at)


def reconciled(stored: Post, new: Post) -> Post:
    """What to keep when a post comes again.

    New text is an edit and wins, unless it is only the stored text cut short. With the same text, each
    fills in what the other lacks, so the order in which they came does not matter.
    """
    if stored == new or (new.text != stored.text and _is_cut_from(new.text, stored.text)):
        return stored
    if new.text != stored.text:
        return new
    return Post._make(
        min(filter(None, values), default=values[0]) for values in zip(stored, new, strict=True)
    )


def _is_cut_from(cut: str, whole: str) -> bool:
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
