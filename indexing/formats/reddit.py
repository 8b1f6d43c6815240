"""Reddit's comments and submissions, as in its API and in the monthly dumps."""

from typing import Any

from tkr_search.indexing.files.values import as_id, as_text
from tkr_search.indexing.formats.draft import Draft, other_fields

MARKS = ("subreddit", "selftext")
_GONE = ("[deleted]", "[removed]")
_TEXTS = ("title", "selftext", "body")
_LEFT_OUT = frozenset([*_TEXTS, "id", "author", "created_utc"])
_KEPT = ("subreddit", "score", "link_flair_text", "over_18", "link_id", "parent_id")


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if "created_utc" not in fields or fields.keys().isdisjoint(MARKS) or fields.keys().isdisjoint(_TEXTS[1:]):
        return None
    names = _TEXTS if "selftext" in fields else ("body",)
    parts = (as_text(fields.get(name)) for name in names)
    is_whole = "subreddit_id" in fields  # with up to a hundred values that nobody selects by
    link = as_id(fields.get("permalink"))
    return [
        Draft(
            fields.get("id"),
            "\n\n".join(part for part in parts if part and part not in _GONE),
            None if fields.get("author") in _GONE else fields.get("author"),
            fields["created_utc"],
            fields.get("lang"),
            fields=other_fields(
                {name: fields.get(name) for name in _KEPT} if is_whole else fields,
                _LEFT_OUT,
                likes=fields.get("score"),
                replies=fields.get("num_comments"),
                url=f"https://www.reddit.com{link}" if link and link.startswith("/") else link,
            ),
        )
    ]
