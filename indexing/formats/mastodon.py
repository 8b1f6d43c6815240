"""Mastodon: the statuses of its REST API, and the ActivityPub activities in an archive's `outbox.json`."""

import re
from typing import Any

from tkr_search.indexing.files.values import as_id, as_text, dig, objects, pick
from tkr_search.indexing.formats.draft import Draft, other_fields, quote_of, with_tags
from tkr_search.indexing.formats.escapes import html_text
from tkr_search.indexing.formats.links import html_links
from tkr_search.indexing.formats.privacy import is_private
from tkr_search.indexing.post import Quote

MARKS = ("account", "spoiler_text", "actor", "attributedTo")
_LEFT_OUT = frozenset(
    """id uri content text spoiler_text created_at language favourited reblogged muted bookmarked
    pinned""".split()
)
_EVERYONE = ("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public")
_INLINE_QUOTE = re.compile(r"""quote-inline.{0,200}?href=["']([^"']+)""", re.DOTALL)
_ACTOR = re.compile(r"https?://([^/]+)/(?:users/|@)([^/]+)/?")


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    return _status_drafts(fields) or _activity_drafts(fields)


def _status_drafts(fields: dict[str, Any]) -> list[Draft] | None:
    is_status = isinstance(fields.get("account"), dict) or "spoiler_text" in fields
    if "content" not in fields or not is_status:
        return None
    # A boost has no words of its own: it stands for the status that it passes on.
    status = fields["reblog"] if isinstance(fields.get("reblog"), dict) else fields
    uri, account = as_id(status.get("uri")) or as_id(status.get("url")), status.get("account")
    author = as_id(dig(account, "acct") or dig(account, "username"))
    text = _text(status.get("content"), status.get("spoiler_text"))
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
            reply_to=status.get("in_reply_to_id"),
            quote=_quote(status),
            links=_links(status),
        )
    ]


def _quote(status: dict[str, Any]) -> Quote | None:
    """Mastodon wraps the quoted status with the state of its author's consent. Other servers give it bare."""
    quote = status.get("quote")
    quoted = dig(quote, "quoted_status") or quote or dig(status, "pleroma", "quote")
    if isinstance(quoted, dict) and "content" in quoted:
        text = _text(quoted["content"], quoted.get("spoiler_text"))
        is_withheld = is_private(quoted, is_status=True) or dig(quote, "state") not in (None, "accepted")
        return quote_of(quoted.get("id"), dig(quoted, "account", "acct"), text, is_withheld)
    id = dig(quote, "quoted_status_id") or status.get("quote_id")
    return quote_of(id or _inline_quote(status), None, None)


def _inline_quote(status: dict[str, Any]) -> str | None:
    found = _INLINE_QUOTE.search(as_text(status.get("content")) or "")
    return found[1] if found else None


def _links(status: dict[str, Any]) -> list[str]:
    quoted = _inline_quote(status)
    return [link for link in html_links(as_text(status.get("content")) or "") if link != quoted]


def _with_host(author: str | None, uri: str | None) -> str | None:
    """The author as name@host, since a server names its own users without the host."""
    host = (uri or "").split("/")[2:3]
    return f"{author}@{host[0]}" if author and host and "@" not in author else None


def _actor(uri: str | None) -> str | None:
    """The address of a status's author, from that of the status."""
    actor, statuses, _ = (uri or "").rpartition("/statuses/")
    return actor if statuses and "/users/" in actor else None


def _activity_drafts(fields: dict[str, Any]) -> list[Draft] | None:
    is_activity = "object" in fields and "type" in fields and "text" not in fields
    if not is_activity and not ("attributedTo" in fields and "content" in fields):
        return None
    note = fields["object"] if is_activity else fields
    if is_activity and fields["type"] not in ("Create", "Update", "Announce"):
        return []
    if not isinstance(note, dict) or "content" not in note:  # a boost usually has only an address
        return []
    uri = as_id(note.get("id"))
    actor = as_id(note.get("attributedTo") or fields.get("actor"))
    tags = [tag.get("name") for tag in objects(note.get("tag")) if tag.get("type") == "Hashtag"]
    languages = note.get("contentMap")
    return [
        Draft(
            uri,
            with_tags(_text(note["content"], note.get("summary")), tags),
            _handle(actor, as_id(note.get("url"))),
            note.get("published") or fields.get("published"),
            next(iter(languages), None) if isinstance(languages, dict) else None,
            uri if uri and ":" in uri else None,
            private=not _is_public(note if "to" in note or "cc" in note else fields),
            fields=other_fields(
                note,
                likes=dig(note, "likes", "totalItems"),
                reposts=dig(note, "shares", "totalItems"),
                is_repost=False,
                url=note.get("url"),
            ),
            aliases=[actor],
            reply_to=dig(note, "inReplyTo", "id") or note.get("inReplyTo"),
            quote=quote_of(pick(note, "quote", "quoteUrl", "quoteUri") or _inline_quote(note), None, None),
            links=_links(note),
        )
    ]


def _is_public(addressed: dict[str, Any]) -> bool:
    audiences = (addressed.get("to"), addressed.get("cc"))
    return any(one in _EVERYONE for each in audiences for one in (each if isinstance(each, list) else [each]))


def _handle(actor: str | None, note_url: str | None) -> str | None:
    """The author as name@host. A newer account's actor is a number; then the note's address has the name."""
    match = _ACTOR.fullmatch(actor or "") or _ACTOR.fullmatch((note_url or "").rpartition("/")[0])
    return f"{match[2]}@{match[1]}" if match else actor


def _text(content: object, warning: object) -> str:
    """A post's HTML as text, after its content warning."""
    return "\n\n".join(filter(None, (as_text(warning), html_text(as_text(content) or ""))))
