"""The addresses that a post links to, from its text, its HTML, or whatever lists them."""

import html
import re
from collections.abc import Iterable, Iterator

_ADDRESS = re.compile(r"""https?://(?:(?![<>"\\|]|[,;]https?://|'(?:[,\]}\s]|$))[!-~\xc0-\u052f])+…?""")
_SHORTENED = re.compile(
    r"https?://(?:t\.co|t\.cn|bit\.ly|ow\.ly|buff\.ly|goo\.gl|tinyurl\.com|dlvr\.it|ift\.tt|fb\.me|lnkd\.in)/"
)
_HOST = re.compile(r"https?://[^/\s]+\.\w\w")
_ANCHOR = re.compile(r"<a\s[^<>]{0,3000}>", re.IGNORECASE)
_HREF = re.compile(r"""href=["']?([^"'\s>]+)""", re.IGNORECASE)
_TAG_OR_MENTION = re.compile(r"""class=["'][^"']*(?:mention|hashtag)|rel=["']tag|/hashtag/""")
_EXPANDED = re.compile(r"""expanded_?url["']?[:=] ?["']([^"']+)""", re.IGNORECASE)
_ADDRESS_KEYS = ("unwound_url", "unwound", "expanded_url", "expandedUrl", "url", "href", "uri")
_OWN_MEDIA = re.compile(r"https?://(?:twitter|x)\.com/(?:\w+/status/\d+/(?:photo|video)/|i/web/status/)")
_TWEET = re.compile(r"https?://[^/]+/(?:#!/)?(?:i/web|i|(?P<author>\w+))/status(?:es)?/(?P<id>\d+)")
_MOST_LINKS = 100
_LONGEST_LINK = 2000


def tweet_at(address: object) -> tuple[str | None, str | None]:
    """The id and the author of the tweet with that address, as far as it gives them."""
    found = _TWEET.match(address) if isinstance(address, str) else None
    return (found["id"], found["author"]) if found else (None, None)


def text_links(text: str) -> list[str]:
    """The addresses written out in a text, but not those that are shortened or cut."""
    found = _ADDRESS.findall(text) if "://" in text else ()
    return [_trimmed(each) for each in found if not (_SHORTENED.match(each) or each.endswith(("…", "...")))]


def _trimmed(address: str) -> str:
    """The address without the punctuation of the sentence around it."""
    address = address.rstrip(".,;:!?*").partition("](")[0]
    return address.rstrip(")].,") if address.count("(") < address.count(")") or "]" in address else address


def html_links(markup: str) -> list[str]:
    """Where the anchors lead, except for those of hashtags and mentions."""
    anchors = (each for each in _ANCHOR.findall(markup) if not _TAG_OR_MENTION.search(each))
    return [html.unescape(href[1]) for href in map(_HREF.search, anchors) if href]


def listed_links(listed: object) -> Iterator[str]:
    """The addresses in a list, in an object that describes a link, or in a cell that spells either."""
    if isinstance(listed, str):
        cell = listed.replace("\\/", "/")
        yield from _EXPANDED.findall(cell) or (each.rstrip(",;") for each in _ADDRESS.findall(cell))
    elif isinstance(listed, dict):
        yield from listed_links(next(filter(None, map(listed.get, _ADDRESS_KEYS)), None))
    elif isinstance(listed, list | tuple):
        for each in listed:
            is_address = isinstance(each, str) and " " not in each
            yield from [each] if is_address else listed_links(each)


def kept_links(addresses: Iterable[object], quoted_id: str | None) -> tuple[str, ...]:
    """Each web address once. That of the post's own picture is no link, and that of its quote goes with the
    quote when that is forgotten."""
    quoted = quoted_id and quoted_id.rpartition("/")[2]
    kept = (
        each
        for each in addresses
        if isinstance(each, str)
        and len(each) <= _LONGEST_LINK
        and each.isprintable()
        and _HOST.match(each)
        and not (each.startswith(("https://t.co/", "http://t.co/")) or _OWN_MEDIA.match(each))
        and quoted != each.partition("?")[0].rstrip("/").rpartition("/")[2]
    )
    return tuple(dict.fromkeys(kept))[:_MOST_LINKS]
