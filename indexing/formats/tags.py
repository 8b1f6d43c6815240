"""Hashtags that a platform lists beside a post's text."""

import re
from collections.abc import Iterable

from tkr_search.indexing.files.values import as_id
from tkr_search.indexing.text.cleanup import without_accents
from tkr_search.indexing.text.hashtags import find_hashtags, hashtag_key


def with_tags(text: str, tags: Iterable[object]) -> str:
    """Appends those that the text lacks. Mastodon lists #café as "cafe"."""
    listed = ["".join(tag.lstrip("#").split()) for tag in map(as_id, tags) if tag]
    held = {without_accents(hashtag_key(tag)) for tag in find_hashtags(text)} if listed else set()
    folded = text.casefold().replace("＃", "#")
    missing = (
        f"#{tag}"
        for tag in dict.fromkeys(listed)
        if without_accents(hashtag_key(tag)) not in held
        and not re.search(rf"#{re.escape(tag.casefold())}(?!\w)", folded)
    )
    return " ".join(filter(None, [text, *missing]))
