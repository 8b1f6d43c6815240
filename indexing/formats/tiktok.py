"""Videos as TikTok's own pages load them, and as Zeeschuimer saves them. The description is the post."""

from typing import Any

from tkr_search.indexing.files.values import as_id, dig
from tkr_search.indexing.formats.draft import Draft, other_fields

MARKS = ("desc",)


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if "desc" not in fields or "createTime" not in fields:
        return None
    user, video, stats = fields.get("author"), as_id(fields.get("id")), fields.get("stats")
    author = dig(user, "uniqueId") if isinstance(user, dict) else user
    return [
        Draft(
            video,
            fields["desc"],
            author,
            fields["createTime"],
            platform_id=video and f"tiktok:{video}",
            private=fields.get("privateItem") is True or dig(user, "privateAccount") is True,
            fields=other_fields(
                fields,
                likes=dig(stats, "diggCount"),
                reposts=dig(stats, "shareCount"),
                replies=dig(stats, "commentCount"),
                views=dig(stats, "playCount"),
                url=video and f"https://www.tiktok.com/@{author or ''}/video/{video}",
            ),
        )
    ]
