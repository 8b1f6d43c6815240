"""What `tkr export` writes, which is read back exactly."""

from typing import Any

from tkr_search.indexing.files.values import as_id, dig
from tkr_search.indexing.formats.draft import Draft, quote_of

MARKS = ("fields",)


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if not (isinstance(fields.get("fields"), dict) and fields.keys() >= {"text", "platform_id"}):
        return None
    aliases, computed, links = (
        listed if isinstance(listed := fields.get(name), list | tuple) else ()
        for name in ("aliases", "computed", "links")
    )
    return [
        Draft(
            fields.get("id"),
            fields["text"],
            fields.get("author"),
            fields.get("created_at"),
            fields.get("lang"),
            platform_id=as_id(fields["platform_id"]),
            fields=fields["fields"],
            aliases=aliases,
            computed=computed,
            repost_of=as_id(fields.get("repost_of")),
            reply_to=as_id(fields.get("reply_to")),
            quote=quote_of(*(dig(fields, "quote", part) for part in ("id", "author", "text"))),
            links=links,
            chat=as_id(fields.get("chat")),
        )
    ]
