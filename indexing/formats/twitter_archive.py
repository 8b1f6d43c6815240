"""An account archive: `tweets.js` lacks the author and the ends of long posts, which lie beside it."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tkr_search.indexing.files import json_records
from tkr_search.indexing.files.items import Record
from tkr_search.indexing.files.sources import InputFile
from tkr_search.indexing.files.text import Text
from tkr_search.indexing.files.values import as_text, dig
from tkr_search.indexing.times import parse_time

_TWEET_FILE = re.compile(r"((community-)?tweets?(-part\d+)?|\d{4}_\d\d)\.js")
_LEADING_MENTIONS = re.compile(r"(@\w+ )*")
_SHARED_OPENING = 20


def is_tweet_file(name: str) -> bool:
    """Whether this file of an archive holds tweets, and not likes, messages, deleted tweets or the viewer."""
    return bool(_TWEET_FILE.fullmatch(name))


class Archive:
    def __init__(self, input_file: InputFile) -> None:
        accounts = _entries(input_file, "account.js")
        self._username = next((dig(entry, "account", "username") for entry in accounts), None)
        self._long_texts: dict[str | None, list[str]] = {}
        for entry in _entries(input_file, "note-tweet.js"):
            if text := as_text(dig(entry, "noteTweet", "core", "text")):
                self._long_texts.setdefault(_day(dig(entry, "noteTweet", "createdAt")), []).append(text)

    def completed(self, record: Record) -> Record:
        tweet = record.fields.get("tweet", record.fields)
        if not isinstance(tweet, dict) or "id_str" not in tweet:
            return record
        tweet = {"user": {"screen_name": self._username}, "note_tweet": self._note(tweet), **tweet}
        return record._replace(fields=tweet)

    def _note(self, tweet: dict[str, Any]) -> dict[str, str] | None:
        """No id links a long text to its tweet, so it is known by its day and its opening."""
        short = as_text(tweet.get("full_text")) or ""
        if "…" not in short or not self._long_texts:
            return None
        opening = _LEADING_MENTIONS.sub("", short, count=1)
        kept = _comparable(opening.rpartition("…")[0])
        for text in self._long_texts.get(_day(tweet.get("created_at")), []):
            rest = _LEADING_MENTIONS.sub("", text, count=1)
            if len(kept) >= _SHARED_OPENING and _comparable(rest).startswith(kept):
                return {"text": short.removesuffix(opening) + rest if rest == text else text}
        return None


def _comparable(text: str) -> str:
    return "".join(re.sub(r"https?://\S+", "", html.unescape(text)).split())


def _day(value: object) -> str | None:
    with suppress(ValueError):
        return (parse_time(value) or "")[:10]
    return None


def _entries(input_file: InputFile, name: str) -> Iterator[dict[str, Any]]:
    if input_file.open_beside:
        with suppress(FileNotFoundError), input_file.open_beside(name) as stream:
            items = json_records.read_json_document(Text(stream, name, "utf-8"))
            yield from (item.fields for item in items if isinstance(item, Record))
