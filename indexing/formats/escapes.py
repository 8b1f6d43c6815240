"""A text as its author typed it, from what an exporter made of it."""

import ast
import json
import re
import warnings
from contextlib import suppress

from tkr_search.indexing.formats.html_text import is_html, typed_text

_BYTES_LITERAL = re.compile(r"""b(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")""")
_JSON_ESCAPE = re.compile(r"\\u[0-9a-fA-F]{4}")
_BACKSLASH_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|[n"/\\])')
_R_BYTES = re.compile(r"<[c-f][0-9a-f]>(?:<[89a-f][0-9a-f]>|<U\+00[89AB][0-9A-F]>)+")
_R_CHARACTER = re.compile(r"<U\+([0-9A-F]{4}|000[0-9A-F]{5})>")


def _with_pairs_joined(text: str) -> str:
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
    return _with_pairs_joined(typed_text(text, None) if is_html(text) else text)
