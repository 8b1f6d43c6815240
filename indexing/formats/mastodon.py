"""Statuses of Mastodon's REST API."""

from typing import Any

from tkr_search.indexing.files.values import as_id, dig
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.html_text import typed_text

MARKS = ("account", "spoiler_text")


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    is_status = isinstance(fields.get("account"), dict) or "spoiler_text" in fields
    if "content" not in fields or not is_status:
        return None
    # A boost has no words of its own: it stands for the status that it passes on.
    status = fields["reblog"] if isinstance(fields.get("reblog"), dict) else fields
    uri = as_id(status.get("uri")) or as_id(status.get("url"))
    return [
        Draft(
            status.get("id"),
            typed_text(status.get("content"), status.get("spoiler_text")),
            dig(status, "account", "acct") or dig(status, "account", "username"),
            status.get("created_at"),
            status.get("language"),
            uri if uri and ":" in uri else None,
            private=any(each.get("visibility") in ("private", "direct") for each in (fields, status)),
        )
    ]
