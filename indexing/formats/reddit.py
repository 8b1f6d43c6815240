"""Reddit's comments and submissions, as in its API and in the monthly dumps."""

import re
from typing import Any

from tkr_search.indexing.files.values import as_id, as_text, objects
from tkr_search.indexing.formats.draft import REMOVED, Draft, other_fields, quote_of
from tkr_search.indexing.formats.links import text_links

MARKS = ("subreddit", "selftext")
_ID = re.compile(r"(?=.*[a-z])[a-z0-9]{4,13}")  # and not a row's number
_TEXTS = ("title", "selftext", "body")
_LEFT_OUT = frozenset([*_TEXTS, "id", "author", "created_utc"])
_KEPT = ("subreddit", "score", "link_flair_text", "over_18", "link_id", "parent_id")


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if "created_utc" not in fields or fields.keys().isdisjoint(MARKS) or fields.keys().isdisjoint(_TEXTS[1:]):
        return None
    text = _text(fields)
    is_whole = "subreddit_id" in fields  # with up to a hundred values that nobody selects by
    link = as_id(fields.get("permalink"))
    draft = Draft(
        fields.get("id"),
        text,
        _author(fields),
        fields["created_utc"],
        fields.get("lang"),
        fields=other_fields(
            {name: fields.get(name) for name in _KEPT} if is_whole else fields,
            _LEFT_OUT,
            likes=fields.get("score"),
            replies=fields.get("num_comments"),
            url=f"https://www.reddit.com{link}" if link and link.startswith("/") else link,
        ),
        reply_to=fields.get("parent_id"),
        links=text_links(text.replace("&amp;", "&")),
    )
    if crossposted := objects(fields.get("crosspost_parent_list")):
        original = crossposted[0]
        is_closed = original.get("subreddit_type") == "private"
        draft = draft._replace(
            quote=quote_of(_full_name(original), _author(original), _text(original), is_closed)
        )
    elif str(fields.get("is_self")).lower() == "false":
        draft = draft._replace(links=[fields.get("url"), *draft.links])
    name = _full_name(fields)
    return [draft._replace(platform_id=f"reddit:{name}", former=draft) if name else draft]


def _text(fields: dict[str, Any]) -> str:
    parts = (as_text(fields.get(name)) for name in (_TEXTS if "selftext" in fields else ("body",)))
    return "\n\n".join(part for part in parts if part and part not in REMOVED)


def _author(fields: dict[str, Any]) -> object:
    return None if fields.get("author") in REMOVED else fields.get("author")


def _full_name(fields: dict[str, Any]) -> str | None:
    """The id after its kind, since a comment and a submission may have the same one."""
    id = as_id(fields.get("id")) or ""
    if id.startswith(("t1_", "t3_", "t4_")):
        return id
    if not id or not (_ID.fullmatch(id) or "subreddit_id" in fields):
        return None
    if str(name := fields.get("name"))[2:] == f"_{id}":
        return str(name)
    is_comment = as_id(fields.get("parent_id")) or as_id(fields.get("body")) or "selftext" not in fields
    return f"{'t1' if is_comment else 't3'}_{id}"
