"""Posts as the pages of Instagram and Threads load them, and Zeeschuimer saves them. A caption is a post."""

from itertools import pairwise
from typing import Any
from urllib.parse import parse_qs

from tkr_search.indexing.files.values import as_id, as_text, dig, objects
from tkr_search.indexing.formats.draft import Draft, other_fields, quote_of
from tkr_search.indexing.formats.links import text_links

MARKS = ("taken_at", "taken_at_timestamp", "thread_items")


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if posts := objects([item.get("post") for item in objects(fields.get("thread_items"))]):
        chain = [draft for post in posts for draft in drafts(post) or ()]  # each answers the one before it
        return chain[:1] + [reply._replace(reply_to=parent.id) for parent, reply in pairwise(chain)]
    user = fields.get("user") or fields.get("owner")
    if fields.keys().isdisjoint(MARKS) or not isinstance(user, dict) or "text" in fields:
        return None
    number, code = _number(fields), fields.get("code") or fields.get("shortcode")
    text = _caption(fields)
    draft = Draft(
        number,
        text,
        user.get("username"),
        fields.get("taken_at") or fields.get("taken_at_timestamp"),
        platform_id=number and f"instagram:{number.partition('_')[0]}",
        private=_is_closed(user),
        fields=other_fields(
            fields,
            likes=fields.get("like_count", dig(fields, "edge_media_preview_like", "count")),
            replies=fields.get("comment_count", dig(fields, "edge_media_to_comment", "count")),
            url=code and f"https://www.instagram.com/p/{code}",
        ),
        links=text_links(text or ""),
    )
    if not isinstance(info := fields.get("text_post_app_info"), dict):
        return [draft]
    if isinstance(reposted := dig(info, "share_info", "reposted_post"), dict) and not text:
        return drafts(reposted)  # it has no words of its own, and stands for the post that it passes on
    return [_on_threads(draft, info, code)]


def _is_closed(user: Any) -> bool:
    return dig(user, "is_private") is True or dig(user, "text_post_app_is_private") is True


def _number(post: Any) -> str | None:
    return as_id(dig(post, "pk") or dig(post, "id"))


def _caption(post: Any) -> str | None:
    edges = objects(dig(post, "edge_media_to_caption", "edges"))
    caption = edges[0].get("node") if edges else dig(post, "caption")
    parts = (as_text(part.get("plaintext")) or "" for part in _fragments(dig(post, "text_post_app_info")))
    return as_text(dig(caption, "text") if isinstance(caption, dict) else caption) or "".join(parts) or None


def _fragments(info: Any) -> list[dict[str, Any]]:
    return objects(dig(info, "text_fragments", "fragments"))


def _on_threads(draft: Draft, info: dict[str, Any], code: object) -> Draft:
    quoted = dig(info, "share_info", "quoted_post")
    user = dig(quoted, "user")
    links = [dig(part, "link_fragment", "uri") for part in _fragments(info)]
    links.append(dig(info, "link_preview_attachment", "url"))
    counts = other_fields(
        {},
        replies=info.get("direct_reply_count"),
        reposts=info.get("repost_count"),
        url=code and f"https://www.threads.com/@{draft.author}/post/{code}",
    )
    return draft._replace(
        platform_id=draft.platform_id and draft.platform_id.replace("instagram", "threads"),
        fields={**draft.fields, **counts},
        quote=quote_of(_number(quoted), dig(user, "username"), _caption(quoted), _is_closed(user)),
        links=[*draft.links, *(_past_the_redirect(link) for link in links if isinstance(link, str))],
        former=draft,
    )


def _past_the_redirect(link: str) -> str:
    """Where a link leads that goes by way of l.threads.com or l.instagram.com."""
    return parse_qs(link.partition("?")[2]).get("u", [link])[0] if link.startswith("https://l.") else link
