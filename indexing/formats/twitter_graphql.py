"""The tweets that X's own pages load, as Zeeschuimer saves them. Each wraps one of API v1.1 as `legacy`."""

from typing import Any

from tkr_search.indexing.files.values import dig
from tkr_search.indexing.formats import twitter_v1
from tkr_search.indexing.formats.draft import Draft

MARKS = ("legacy",)
_COMMON = ("likes", "reposts", "replies", "is_repost", "url")


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if dig(fields, "legacy", "full_text") is None:
        return None
    draft = twitter_v1.draft(_as_v1(fields))
    return [draft._replace(fields={name: draft.fields.get(name) for name in _COMMON})]


def _as_v1(tweet: Any) -> dict[str, Any]:
    tweet = dig(tweet, "tweet") or tweet  # one with limited visibility lies a level deeper
    if not isinstance(legacy := dig(tweet, "legacy"), dict):
        return {}
    user = dig(tweet, "core", "user_results", "result") or tweet.get("user")
    edits = dig(tweet, "edit_control", "edit_control_initial") or tweet.get("edit_control")
    return legacy | {
        "id_str": tweet.get("rest_id") or legacy.get("id_str"),
        "note_tweet": dig(tweet, "note_tweet", "note_tweet_results", "result"),
        "edit_history": edits,
        "retweeted_status": _as_v1(dig(legacy, "retweeted_status_result", "result")),
        "user": {
            "id_str": legacy.get("user_id_str"),
            "screen_name": _of_user(user, "core", "screen_name"),
            "protected": _of_user(user, "privacy", "protected"),
        },
    }


def _of_user(user: Any, section: str, name: str) -> Any:
    """X has moved values out of `legacy`, each into a section."""
    return dig(user, section, name) or dig(user, "legacy", name) or dig(user, name)
