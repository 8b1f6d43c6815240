"""Results cut to what an assistant needs, and to a bounded size."""

from typing import Any

import orjson

from tkr_search.results import to_json

LONGEST_TEXT = 600
_MOST_FIELDS, _MOST_EVIDENCE = 15, 5
_OF_A_POST = ("id", "text", "author", "created_at", "answer", "score")


def _cut(text: str, around: int = 0) -> str:
    start = max(0, min(around - LONGEST_TEXT // 2, len(text) - LONGEST_TEXT))
    return "…" * bool(start) + text[start : start + LONGEST_TEXT] + "…" * (start + LONGEST_TEXT < len(text))


def _post(post: dict[str, Any]) -> dict[str, Any]:
    kept = {name: post[name] for name in _OF_A_POST if name in post}
    fields = {
        name: _cut(value) if isinstance(value, str) else value
        for name, value in post.get("fields", {}).items()
    }
    kept |= {"fields": dict(list(fields.items())[:_MOST_FIELDS])} if fields else {}
    return kept | {"text": _cut(post["text"], post.get("start") or 0)}


def _bounded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_bounded, value))
    if not isinstance(value, dict):
        return _cut(value) if isinstance(value, str) else value
    if "created_at" in value:
        return _post(value)
    if ("sure" in value and not value["items"]) or ("last_time" in value and "posts" in value):
        value |= {"posts": value["posts"][:_MOST_EVIDENCE], "supporting_posts": len(value["posts"])}
    return {name: _bounded(each) for name, each in value.items()}


def reply(result: object) -> dict[str, Any]:
    return _bounded(orjson.loads(to_json(result)))
