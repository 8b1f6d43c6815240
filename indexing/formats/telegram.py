"""The `result.json` that Telegram Desktop exports, of one chat or of all."""

import re
from typing import Any

from tkr_search.indexing.files.values import as_id, as_text, dig, objects
from tkr_search.indexing.formats.draft import Draft

MARKS = ("messages", "chats", "from_id", "actor_id")
_KEPT = ("forwarded_from", "reply_to_message_id", "media_type")


def drafts(fields: dict[str, Any]) -> list[Draft | None] | None:
    if chats := objects(dig(fields, "chats", "list")):
        return [draft for chat in chats for draft in drafts(chat) or ()]
    if isinstance(fields.get("messages"), list) and "type" in fields and "id" in fields:
        return [_draft(message, fields) for message in objects(fields["messages"])]
    sender = as_id(fields.get("from_id") or fields.get("actor_id")) or ""
    if not re.fullmatch(r"(user|channel)\d+", sender) or not {"type", "date", "text"} <= fields.keys():
        return None
    # A message of a chat too large to read whole. Only a channel's shows whose it is.
    channel = sender.partition("channel")[2]
    return [_draft(fields, {"id": channel, "type": "public_channel"} if channel else {})]


def _draft(message: dict[str, Any], chat: dict[str, Any]) -> Draft | None:
    if message.get("type") != "message":
        return None
    pieces = message["text"] if isinstance(message.get("text"), list) else [message.get("text")]
    reactions = [
        each["count"] for each in objects(message.get("reactions")) if isinstance(each.get("count"), int)
    ]
    return Draft(
        message.get("id"),
        "".join(as_text(dig(piece, "text") or piece) or "" for piece in pieces),
        message.get("from"),
        message.get("date_unixtime") or message.get("date"),  # `date` is in the exporter's local time
        platform_id=f"telegram:{chat['id']}/{message['id']}" if chat and "id" in message else None,
        private=not str(chat.get("type")).startswith("public"),
        fields={name: message.get(name) for name in _KEPT}
        | {
            "chat": chat.get("name"),
            "is_repost": "forwarded_from" in message,
            "likes": sum(reactions) or None,
        },
        aliases=[message.get("from_id")],
    )
