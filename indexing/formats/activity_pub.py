"""The activities in the `outbox.json` of a Mastodon archive."""

import re
from typing import Any

from tkr_search.indexing.files.values import as_id, dig, objects
from tkr_search.indexing.formats.draft import Draft, other_fields
from tkr_search.indexing.formats.html_text import typed_text
from tkr_search.indexing.formats.tags import with_tags

MARKS = ("actor", "attributedTo")
_EVERYONE = ("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public")
_ACTOR = re.compile(r"https?://([^/]+)/(?:users/|@)([^/]+)/?")


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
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
            with_tags(typed_text(note["content"], note.get("summary")), tags),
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
        )
    ]


def _is_public(addressed: dict[str, Any]) -> bool:
    audiences = (addressed.get("to"), addressed.get("cc"))
    return any(one in _EVERYONE for each in audiences for one in (each if isinstance(each, list) else [each]))


def _handle(actor: str | None, note_url: str | None) -> str | None:
    """Newer accounts' actors are numbers, and only a note's address has the name."""
    match = _ACTOR.fullmatch(actor or "") or _ACTOR.fullmatch((note_url or "").rpartition("/")[0])
    return f"{match[2]}@{match[1]}" if match else actor
