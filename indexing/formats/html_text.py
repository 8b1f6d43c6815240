"""The text that a Mastodon author typed, from the HTML that the server made of it."""

import html
import re

from tkr_search.indexing.files.values import as_text

_PARAGRAPH_END = re.compile(r"</(?:p|div|blockquote|pre|ul|ol|h\d)\s*>", re.IGNORECASE)
_LINE_END = re.compile(r"<br\s*/?>|</li\s*>", re.IGNORECASE)
_TAG = re.compile(r"<[/!a-zA-Z][^<>]*>")
_OVERLONG_NUMBER = re.compile(r"&#\d{32,};?")  # html.unescape raises on thousands of digits
_EMPTY_LINES = re.compile(r"\n{3,}")


def typed_text(content: object, warning: object) -> str:
    """Inline tags leave no space, as `#<span>tag</span>` is one word. A content warning comes first."""
    text = _LINE_END.sub("\n", _PARAGRAPH_END.sub("\n\n", as_text(content) or ""))
    text = _EMPTY_LINES.sub("\n\n", html.unescape(_OVERLONG_NUMBER.sub("\ufffd", _TAG.sub("", text)))).strip()
    return "\n\n".join(part for part in (as_text(warning), text) if part)
