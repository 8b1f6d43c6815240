"""Fields that may hold another post's words, as `parent_body` and `quotedTweet` do."""

import json
import re
from functools import lru_cache

import regex

from tkr_search.indexing.post import Post, field_key
from tkr_search.indexing.text.cleanup import clean, fold

FEWEST_WORDS = 4  # fewer could be a label, or a name
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[[\p{L}\p{M}\p{N}]--\p{Han}]+", regex.V1)
_OTHER_POST = re.compile(r"quot|parent|repl(?:y_?to|ied|ying)|repl[yi]|retweet|original|root|referenc")
_ESCAPES = re.compile(r"(?:\\[nrt]|\\u[0-9a-fA-F]{4})+")
_TEXT = re.compile(r"(?:text|body|content|title|caption|tweet|status|post|message|comment|quoted?|parent)$")
_IDENTITY = re.compile(r"(?:id|str|uri|author|user|name|handle)$")


def words_in(text: str) -> list[str]:
    """A text's words, without what differs between its copies: links, case, punctuation, JSON's escapes."""
    return _WORD.findall(fold(clean(_ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text))))


@lru_cache(maxsize=1024)
def _other_post(name: str, ending: re.Pattern[str]) -> str | None:
    found = _OTHER_POST.search(key := field_key(name))
    return found[0] if found and ending.search(key) else None


def names_another_text(field: str) -> bool:
    """Whether the field's name says that it is the text of another post."""
    return bool(_other_post(field, _TEXT))


def quoting_fields(post: Post) -> dict[str, str]:
    """The fields that are named as another post's text, or are long enough to be one."""
    return {
        name: value
        for name, value in post.fields.items()
        if isinstance(value, str)
        and (value.count(" ") + 1 >= FEWEST_WORDS or not value.isascii() or names_another_text(name))
        and field_key(name) not in post.computed
    }


def field_sources(post: Post, field: str) -> list[str]:
    """The values that say whose text the field is: for `parent_body`, `parent_author` and `parent_id`."""
    other = _other_post(field, _TEXT)
    return [
        str(value) for name, value in post.fields.items() if other and _other_post(name, _IDENTITY) == other
    ]
