"""Bluesky: post views, repository records, Jetstream events and chat messages."""

import re
from typing import Any

from tkr_search.indexing.files.values import as_id, as_text, dig, objects
from tkr_search.indexing.formats.draft import Draft

MARKS = ("record", "value", "commit", "$type", "sentAt")
_POST = "app.bsky.feed.post"


def drafts(fields: dict[str, Any]) -> list[Draft] | None:
    if isinstance(commit := fields.get("commit"), dict) and "did" in fields:
        if commit.get("collection") != _POST or not isinstance(commit.get("record"), dict):
            return []
        return [_draft(commit["record"], f"at://{fields['did']}/{_POST}/{commit.get('rkey')}", fields["did"])]
    if "sentAt" in fields and (sender := dig(fields, "sender", "did")):
        return [Draft(fields.get("id"), fields.get("text"), sender, fields["sentAt"], private=True)]
    record = fields.get("record") or fields.get("value")
    uri = as_id(fields.get("uri")) or ""
    if isinstance(record, dict) and uri.startswith("at://"):
        author = dig(fields, "author", "handle") or uri.split("/")[2]
        return [_draft(record, uri, author)] if "text" in record else []
    return [_draft(fields, None, None)] if fields.get("$type") == _POST else None


def _draft(record: dict[str, Any], uri: str | None, author: object) -> Draft:
    languages = record.get("langs")
    languages = languages if isinstance(languages, list) else []
    # A post in several languages counts as English if that is one of them.
    lang = min(languages, key=lambda code: not str(code).startswith("en"), default=None)
    return Draft(uri, _text_with_tags(record), author, record.get("createdAt"), lang, as_id(uri))


def _text_with_tags(record: dict[str, Any]) -> str:
    text = as_text(record.get("text")) or ""
    features = (
        feature for facet in objects(record.get("facets")) for feature in objects(facet.get("features"))
    )
    tags = [feature.get("tag") for feature in features]
    if isinstance(record.get("tags"), list):
        tags += record["tags"]
    folded = text.casefold().replace("＃", "#")
    hashtags = dict.fromkeys("#" + "".join(tag.lstrip("#").split()) for tag in map(as_id, tags) if tag)
    missing = [tag for tag in hashtags if not re.search(rf"{re.escape(tag.casefold())}(?!\w)", folded)]
    return " ".join(filter(None, [text, *missing]))
