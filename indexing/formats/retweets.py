"""A retweet's own text is cut at 140 characters, so it is rebuilt from the original's."""

import re

from tkr_search.indexing.files.values import as_id, as_text

_PREFIX = re.compile(r"RT @(\w+): ")


def retweet_text(own_text: object, original_author: object, original_text: object) -> object:
    prefix = _PREFIX.match(as_text(own_text) or "")
    author = prefix[1] if prefix else as_id(original_author)
    if not as_text(original_text):
        return own_text
    return f"RT @{author}: {original_text}" if author else original_text
