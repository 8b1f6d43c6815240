"""A retweet's own text is cut at 140 characters, so it is rebuilt from the original's."""

from tkr_search.indexing.files.values import as_id, as_text
from tkr_search.indexing.text.cleanup import RETWEET_MARKER, is_native_retweet


def retweet_text(own_text: object, original_author: object, original_text: object) -> object:
    own = as_text(own_text) or ""
    marker = RETWEET_MARKER.match(own) if is_native_retweet(own) else None
    author = marker[1] if marker and marker[0].endswith(":") else as_id(original_author)
    if not as_text(original_text):
        return own_text
    return f"RT @{author}: {original_text}" if author else original_text
