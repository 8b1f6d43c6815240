"""Recovers a text as its author typed it, from HTML and from the escapes that exporters add."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress

_BYTES_LITERAL = re.compile(r"""b(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")""")
_JSON_ESCAPE = re.compile(r"\\u[0-9a-fA-F]{4}")
_BACKSLASH_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|[n"/\\])')
_R_BYTES = re.compile(r"<[c-f][0-9a-f]>(?:<[89a-f][0-9a-f]>|<U\+00[89AB][0-9A-F]>)+")
_R_CHARACTER = re.compile(r"<U\+([0-9A-F]{4}|000[0-9A-F]{5})>")
_SURELY_HTML = re.compile(
    r"""(?is)\A\s*<(?:p|div)\b.*</(?:p|div)>\s*\Z|<a [^<>]*href=["']?(?:http|/)|\S<br ?/?>"""
)
_TAG_NAME = re.compile(r"</?([a-zA-Z]\w*)[^<>]*>")
_FORMATTING = frozenset(
    "p div br span a b i u s em strong del code pre blockquote ul ol li h1 h2 h3 h4 img wbr sub sup".split()
)
_EMPTY_LINES = re.compile(r"\n{3,}")
_LESS_THAN = re.compile(r"<(?![^<>]*>)")  # as in "x<y", from which a parser would drop the rest
_BREAKS = dict.fromkeys("p div blockquote pre ul ol h1 h2 h3 h4 h5 h6".split(), "\n\n")
_BREAKS |= {"br": "\n", "li": "\n"}


def unescaped(text: str) -> str:
    """Undoes Python's b'...', JSON's backslashes, R's <U+...> and HTML."""
    if text.startswith(("b'", 'b"')) and _BYTES_LITERAL.fullmatch(text):
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            text = ast.literal_eval(text).decode(errors="replace")
    elif "\\" in text:
        text = _with_pairs_joined(_without_backslashes(text))
    if "<" not in text:
        return text
    text = _R_CHARACTER.sub(lambda found: chr(int(found[1], 16)), _R_BYTES.sub(_from_r_bytes, text))
    return _with_pairs_joined(html_text(text) if _is_html(text) else text)


def html_text(markup: str) -> str:
    """The text of some HTML. Inline tags leave no space, as `#<span>tag</span>` is one word."""
    from lxml import etree

    text = etree.fromstring(f"<body>{_LESS_THAN.sub('&lt;', markup)}", etree.HTMLParser(target=_TextTarget()))
    return _EMPTY_LINES.sub("\n\n", text).strip()


class _TextTarget:
    """Collects the text and the line breaks that lxml's parser finds, so that no tree is built."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._depth_in_quote = 0  # in Mastodon's "RE: address", which is for apps that cannot show a quote

    def data(self, text: str) -> None:
        if not self._depth_in_quote:
            self._parts.append(text)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._depth_in_quote or (attributes and "quote-inline" in attributes.get("class", "")):
            self._depth_in_quote += 1
        elif tag == "p":
            self.end(tag)

    def end(self, tag: str) -> None:
        self.data(_BREAKS.get(tag, ""))
        self._depth_in_quote = max(self._depth_in_quote - 1, 0)

    def close(self) -> str:
        return "".join(self._parts)


def _is_html(text: str) -> bool:
    """Whether the text is HTML, and does not merely speak of a tag, as "use <b> for bold" does."""
    return bool(_SURELY_HTML.search(text)) and _FORMATTING.issuperset(_TAG_NAME.findall(text.lower()))


def _with_pairs_joined(text: str) -> str:
    """The text with each pair of surrogates as one character."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _from_r_bytes(run: re.Match[str]) -> str:
    content = bytes.fromhex("".join(re.findall(r"(..)>", run[0])))
    try:
        return content.decode("utf-8", "surrogatepass")
    except UnicodeError:
        return run[0]


def _without_backslashes(text: str) -> str:
    with suppress(ValueError):
        if text.startswith('"') and isinstance(whole := json.loads(text), str):
            return whole
    if text.isascii() and _JSON_ESCAPE.search(text):  # an exporter that escapes leaves nothing but ASCII
        return _BACKSLASH_ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), text)
    return text
