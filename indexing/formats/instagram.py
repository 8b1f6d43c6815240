"""Posts as Instagram's pages load them, in both layouts that Zeeschuimer saves. The caption is the post."""

from typing import Any

from tkr_search.indexing.files.values import as_id, dig, objects
from tkr_search.indexing.formats.draft import Draft, other_fields

MARKS = ("taken_at", "taken_at_timestamp")


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    user = fields.get("user") or fields.get("owner")
    if fields.keys().isdisjoint(MARKS) or not isinstance(user, dict) or "text" in fields:
        return None
    edges = objects(dig(fields, "edge_media_to_caption", "edges"))
    caption = edges[0].get("node") if edges else fields.get("caption")
    number, code = as_id(fields.get("pk") or fields.get("id")), fields.get("code") or fields.get("shortcode")
    return [
        Draft(
            number,
            dig(caption, "text") if isinstance(caption, dict) else caption,
            user.get("username"),
            fields.get("taken_at") or fields.get("taken_at_timestamp"),
            platform_id=number and f"instagram:{number.partition('_')[0]}",
            private=user.get("is_private") is True,
            fields=other_fields(
                fields,
                likes=fields.get("like_count", dig(fields, "edge_media_preview_like", "count")),
                replies=fields.get("comment_count", dig(fields, "edge_media_to_comment", "count")),
                url=code and f"https://www.instagram.com/p/{code}",
            ),
        )
    ]
