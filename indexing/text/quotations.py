"""Fields that may hold another post's words, as `parent_body` and `quotedTweet` do."""

import re
from functools import lru_cache

import regex

from tkr_search.indexing.post import Post, field_key
from tkr_search.indexing.text.cleaning import clean, fold

FEWEST_WORDS = 4  # fewer could be a label, or a name
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[[\p{L}\p{M}\p{N}]--\p{Han}]+", regex.V1)
_OTHER_POST = re.compile(r"quot|parent|repl[yi]|retweet|origin|root|referenc")
_TEXT = re.compile(r"(?:text|body|content|title|caption|tweet|status|post|message|comment|quoted?|parent)$")
_IDENTITY = re.compile(r"(?:id|str|uri|author|user|name|handle)$")


def words_in(text: str) -> list[str]:
    """Without what differs between copies of a text: links, case, punctuation and escaped line ends."""
    return _WORD.findall(fold(clean(text.replace("\\n", " "))))


@lru_cache(maxsize=1024)
def _other_post(name: str, ending: re.Pattern[str]) -> str | None:
    found = _OTHER_POST.search(key := field_key(name))
    return found[0] if found and ending.search(key) else None


def names_another_text(field: str) -> bool:
    """Whether the field's name says that it is the text of another post."""
    return bool(_other_post(field, _TEXT))


def quoting_fields(post: Post) -> dict[str, str]:
    """Those that are named as another post's text, or are long enough to be one."""
    return {
        name: value
        for name, value in post.fields.items()
        if isinstance(value, str)
        and (value.count(" ") + 1 >= FEWEST_WORDS or not value.isascii() or names_another_text(name))
        and field_key(name) not in post.computed
    }


def sources_of_field(post: Post, field: str) -> list[str]:
    """The values that say whose text the field is: for `parent_body`, `parent_author` and `parent_id`."""
    other = _other_post(field, _TEXT)
    return [
        str(value) for name, value in post.fields.items() if other and _other_post(name, _IDENTITY) == other
    ]
