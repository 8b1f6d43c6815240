"""Videos and comments as TikTok's pages load them, and Zeeschuimer saves them. A description is a post."""

from typing import Any

from tkr_search.indexing.files.values import as_id, dig, objects, pick
from tkr_search.indexing.formats.draft import Draft, account_name, other_fields

MARKS = ("desc", "aweme_id")
_COMMENT_PARTS = frozenset(["id", "cid", "text", "create_time", "comment_language"])


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if "cid" in fields and "aweme_id" in fields and "text" in fields:
        return [_comment(fields), *map(_comment, objects(fields.get("reply_comment")))]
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


def _comment(fields: dict[str, Any]) -> Draft:
    """A comment. `reply_id` is the first of its thread, and `reply_to_reply_id` the reply that it answers."""
    id, user = as_id(fields.get("cid")), fields.get("user")
    parents = (as_id(fields.get(key)) for key in ("reply_to_reply_id", "reply_id"))
    draft = Draft(
        id,
        fields.get("text"),
        account_name(user) or pick(fields, "user.unique_id", "unique_id", "username"),
        fields.get("create_time"),
        fields.get("comment_language"),
        id and f"tiktok:{id}",
        fields=other_fields(
            fields,
            _COMMENT_PARTS,
            likes=fields.get("digg_count"),
            replies=fields.get("reply_comment_total"),
        ),
        aliases=[dig(user, "uid")],
        reply_to=next((parent for parent in parents if parent and parent != "0"), None),
    )
    plain_id = as_id(fields.get("id"))
    former = draft._replace(id=plain_id, platform_id=plain_id and f"twitter:{plain_id}", fields=fields)
    return draft._replace(former=former)
