"""The `result.json` that Telegram Desktop exports, of one chat or of all."""

import re
from collections.abc import Iterator
from typing import Any

from tkr_search.indexing.files.values import as_id, as_text, dig, objects
from tkr_search.indexing.formats.draft import Draft
from tkr_search.indexing.formats.privacy import is_open_chat

MARKS = ("messages", "chats", "left_chats", "from_id", "actor_id")
_KEPT = ("forwarded_from", "reply_to_message_id", "media_type")
_PARTS_OF_A_BLOCK = ("title", "text", "blocks", "items", "rows", "cells", "caption")


def drafts(fields: dict[str, Any]) -> list[Draft | None] | None:
    if chats := [chat for name in ("chats", "left_chats") for chat in objects(dig(fields, name, "list"))]:
        return [_draft(message, chat) for chat in chats for message in objects(chat.get("messages"))]
    if isinstance(fields.get("messages"), list) and "type" in fields and "id" in fields:
        return [_draft(message, fields) for message in objects(fields["messages"])]
    sender = as_id(fields.get("from_id") or fields.get("actor_id")) or ""
    is_message = re.fullmatch(r"(user|channel)\d+", sender) and "type" in fields
    return [_draft(fields, {})] if is_message else None


def _inline(text: Any) -> str:
    """The characters of a text, which is a string, a list of texts, or an object with a `text`."""
    if isinstance(text, list):
        return "".join(map(_inline, text))
    return _inline(text.get("text")) if isinstance(text, dict) else as_text(text) or ""


def _paragraphs(block: Any) -> Iterator[str]:
    """The paragraphs of a long post, whose blocks may hold lists, tables and further blocks."""
    for name in _PARTS_OF_A_BLOCK:
        if isinstance(part := dig(block, name), list) and name != "text":
            yield from (paragraph for inner in part for paragraph in _paragraphs(inner))
        elif paragraph := _inline(part):
            yield paragraph


def _address(part: dict[str, Any]) -> object:
    if part.get("type") == "link" and (written := as_id(part.get("text"))):
        return written if "://" in written else f"https://{written}"
    return part.get("href")


def _draft(message: dict[str, Any], chat: dict[str, Any]) -> Draft | None:
    if message.get("type") != "message":
        return None
    reactions = [
        each["count"] for each in objects(message.get("reactions")) if isinstance(each.get("count"), int)
    ]
    return Draft(
        message.get("id"),
        "\n".join(_paragraphs(message.get("rich_message"))) or _inline(message.get("text")),
        message.get("from"),
        message.get("date_unixtime") or message.get("date"),  # `date` is in the exporter's local time
        platform_id=f"telegram:{chat['id']}/{message['id']}" if "id" in chat and "id" in message else None,
        private=not is_open_chat(chat.get("type")),
        fields={name: message.get(name) for name in _KEPT}
        | {
            "chat": chat.get("name"),
            "is_repost": "forwarded_from" in message,
            "likes": sum(reactions) or None,
        },
        aliases=[message.get("from_id")],
        reply_to=None if "reply_to_peer_id" in message else message.get("reply_to_message_id"),  # elsewhere
        links=[_address(part) for part in objects(message.get("text_entities") or message.get("text"))],
    )
