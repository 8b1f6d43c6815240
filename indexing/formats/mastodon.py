"""Statuses of Mastodon's REST API."""

from typing import Any

from tkr_search.indexing.files.values import as_id, dig, objects
from tkr_search.indexing.formats.draft import Draft, other_fields
from tkr_search.indexing.formats.html_text import typed_text
from tkr_search.indexing.formats.privacy import is_private
from tkr_search.indexing.formats.tags import with_tags

MARKS = ("account", "spoiler_text")
_LEFT_OUT = frozenset(
    """id uri content text spoiler_text created_at language favourited reblogged muted bookmarked
    pinned""".split()
)


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    is_status = isinstance(fields.get("account"), dict) or "spoiler_text" in fields
    if "content" not in fields or not is_status:
        return None
    # A boost has no words of its own: it stands for the status that it passes on.
    status = fields["reblog"] if isinstance(fields.get("reblog"), dict) else fields
    uri, account = as_id(status.get("uri")) or as_id(status.get("url")), status.get("account")
    author = as_id(dig(account, "acct") or dig(account, "username"))
    text = typed_text(status.get("content"), status.get("spoiler_text"))
    return [
        Draft(
            status.get("id"),
            with_tags(text, [tag.get("name") for tag in objects(status.get("tags"))]),
            author,
            status.get("created_at"),
            status.get("language"),
            uri if uri and ":" in uri else None,
            private=is_private(status, is_status=True),
            fields=other_fields(
                status,
                _LEFT_OUT,
                likes=status.get("favourites_count"),
                reposts=status.get("reblogs_count"),
                replies=status.get("replies_count"),
                is_repost=False,
            ),
            aliases=[_with_host(author, uri), dig(account, "url"), dig(account, "uri"), _actor(uri)],
        )
    ]


def _with_host(author: str | None, uri: str | None) -> str | None:
    """A server names its own users without itself."""
    host = (uri or "").split("/")[2:3]
    return f"{author}@{host[0]}" if author and host and "@" not in author else None


def _actor(uri: str | None) -> str | None:
    actor, statuses, _ = (uri or "").rpartition("/statuses/")
    return actor if statuses and "/users/" in actor else None
