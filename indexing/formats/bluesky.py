"""Bluesky: post views and threads, repository records, events of Jetstream and Tap, and chat messages."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from tkr_search.indexing.files.values import as_id, as_text, dig, objects
from tkr_search.indexing.formats.draft import Draft, deletion_notice, other_fields, quote_of, with_tags
from tkr_search.indexing.post import Quote
from tkr_search.indexing.times import parse_time

MARKS = ("record", "value", "commit", "$type", "sentAt", "payload", "thread", "replies", "py_type")
_POST = "app.bsky.feed.post"
_CLOCK_ERROR = timedelta(minutes=10)


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    parts = objects([fields, *map(fields.get, ("record", "value", "thread"))])
    is_sdks = any("py_type" in part for part in parts) or ("indexed_at" in fields and "uri" in fields)
    return _drafts(_in_camel_case(fields) if is_sdks else fields)


def _in_camel_case(value: Any) -> Any:
    """What the Python SDK wrote, with the keys of the API."""
    if isinstance(value, dict):
        return {_api_key(key): _in_camel_case(inner) for key, inner in value.items()}
    return list(map(_in_camel_case, value)) if isinstance(value, list) else value


def _api_key(key: str) -> str:
    first, *others = str(key).split("_")
    return "$type" if key == "py_type" else first + "".join(map(str.title, others))


def _drafts(fields: dict[str, Any]) -> list[Draft] | None:
    for name in ("commit", "payload", "record"):  # Jetstream, its second version, and Tap
        if (
            isinstance(inner := fields.get(name), dict)
            and "collection" in inner
            and "did" in (event := fields | inner)
        ):
            return _event_drafts(event)
    if "sentAt" in fields and (sender := dig(fields, "sender", "did")):
        return [Draft(fields.get("id"), fields.get("text"), sender, fields["sentAt"], private=True)]
    if "thread" in fields or (isinstance(fields.get("post"), dict) and "replies" in fields):
        return [
            draft for view in _views(fields.get("thread", fields)) for draft in drafts(view) or ()
        ] or None
    record = fields.get("record") or fields.get("value")
    uri = as_id(fields.get("uri")) or ""
    if isinstance(record, dict) and uri.startswith("at://"):
        return [_draft(record, uri, fields, fields.get("indexedAt"))] if "text" in record else []
    return [_draft(fields, None, {}, None)] if fields.get("$type") == _POST else None


def _views(node: Any) -> Iterator[dict[str, Any]]:
    """The posts of a thread, parents first. In its second version a thread is a flat list."""
    for item in objects(node):
        yield from _views(item.get("value"))
    if isinstance(node, dict):
        yield from _views(node.get("parent"))
        yield from objects([node.get("post")])
        for reply in objects(node.get("replies")):
            yield from _views(reply)


def _event_drafts(event: dict[str, Any]) -> list[Draft]:
    uri = f"at://{event['did']}/{_POST}/{event.get('rkey')}"
    if event["collection"] != _POST:
        return []
    if "delete" in (event.get("operation"), event.get("action")):
        return deletion_notice(uri)
    record = event.get("record")
    return (
        [_draft(record, uri, {}, event.get("time_us") or event.get("time"))]
        if isinstance(record, dict)
        else []
    )


def _draft(record: dict[str, Any], uri: str | None, view: dict[str, Any], seen_at: object) -> Draft:
    languages = record.get("langs")
    languages = languages if isinstance(languages, list) else []
    # A post in several languages counts as English if that is one of them.
    lang = min(languages, key=lambda code: not str(code).startswith("en"), default=None)
    features = [
        feature for facet in objects(record.get("facets")) for feature in objects(facet.get("features"))
    ]
    card = dig(record, "embed", "external") or dig(record, "embed", "media", "external")
    tags = [feature.get("tag") for feature in features]
    tags += record["tags"] if isinstance(record.get("tags"), list) else []
    did = uri and uri.split("/")[2]
    handle = dig(view, "author", "handle")
    return Draft(
        uri,
        with_tags(as_text(record.get("text")) or "", tags),
        did if handle in (None, "handle.invalid") else handle,
        _time(record.get("createdAt") or record.get("created_at"), seen_at),
        lang,
        as_id(uri),
        fields=other_fields(
            view,
            likes=view.get("likeCount"),
            reposts=view.get("repostCount"),
            replies=view.get("replyCount"),
            is_repost=False,
            url=uri and f"https://bsky.app/profile/{did}/post/{uri.rpartition('/')[2]}",
        ),
        aliases=[did],
        reply_to=dig(record, "reply", "parent", "uri"),
        quote=_quote(record, view),
        links=[*(feature.get("uri") for feature in features), dig(card, "uri")],
    )


def _quote(record: dict[str, Any], view: dict[str, Any]) -> Quote | None:
    """The record names the quoted post, and a view shows it. Beside pictures, each has it a level deeper."""
    embedded = (dig(each, "embed", "record") for each in (record, view))
    named, shown = (dig(each, "record") or each for each in embedded)
    uri = as_id(dig(named, "uri") or dig(shown, "uri")) or ""
    if f"/{_POST}/" not in uri:  # it may be a feed or a list
        return None
    return quote_of(uri, dig(shown, "author", "handle"), dig(shown, "value", "text"))


def _time(claimed: object, seen_at: object) -> object:
    """The time that the author's app claims, or the time a server saw the post if the claim is impossible.

    An old time may be an import, but no post is written after a server saw it, or before 1990.
    """
    with suppress(ValueError):
        if seen := parse_time(seen_at):
            with suppress(ValueError):
                own = parse_time(claimed) or ""
                if (
                    own > "1990"
                    and datetime.fromisoformat(own) - datetime.fromisoformat(seen) <= _CLOCK_ERROR
                ):
                    return own
            return seen
    return claimed
