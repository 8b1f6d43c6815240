"""The text that an author typed, from the HTML that a server made of it."""

import html
import re

from tkr_search.indexing.files.values import as_text

_PARAGRAPH_END = re.compile(r"</(?:p|div|blockquote|pre|ul|ol|h\d)\s*>", re.IGNORECASE)
_LINE_END = re.compile(r"<br\s*/?>|</li\s*>", re.IGNORECASE)
_TAG = re.compile(r"<[/!a-zA-Z][^<>]*>")
_OVERLONG_NUMBER = re.compile(r"&#\d{32,};?")  # html.unescape raises on thousands of digits
_EMPTY_LINES = re.compile(r"\n{3,}")
_SURELY_HTML = re.compile(
    r"""(?is)\A\s*<(?:p|div)\b.*</(?:p|div)>\s*\Z|<a [^<>]*href=["']?(?:http|/)|\S<br ?/?>"""
)
_TAG_NAME = re.compile(r"</?([a-zA-Z]\w*)[^<>]*>")
_FORMATTING = frozenset(
    "p div br span a b i u s em strong del code pre blockquote ul ol li h1 h2 h3 h4 img wbr sub sup".split()
)


def is_html(text: str) -> bool:
    """A post that only speaks of a tag, such as "use <b> for bold", is not."""
    return bool(_SURELY_HTML.search(text)) and _FORMATTING.issuperset(_TAG_NAME.findall(text.lower()))


def typed_text(content: object, warning: object) -> str:
    """Inline tags leave no space, as `#<span>tag</span>` is one word. A content warning comes first."""
    text = _LINE_END.sub("\n", _PARAGRAPH_END.sub("\n\n", as_text(content) or ""))
    text = _EMPTY_LINES.sub("\n\n", html.unescape(_OVERLONG_NUMBER.sub("\ufffd", _TAG.sub("", text)))).strip()
    return "\n\n".join(part for part in (as_text(warning), text) if part)
