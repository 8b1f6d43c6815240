"""A large corpus made from a real one: round after round of its posts, with new ids. Each round renames
some hashtags, handles and words, so the vocabulary grows, and adds a word, so no text is a copy."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any
from zlib import crc32

import orjson

from tkr_search.indexing.formats import read_posts
from tkr_search.indexing.post import Post

_RENAMEABLE = re.compile(r"[#@]\w+|[A-Za-z]{6,}")
_SYLLABLES = "ba de fi go ku la me ni po ru".split()
_ONE_IN = {"#": 2, "@": 2}
_ONE_WORD_IN = 20


def _renamed(ending: str, word: str) -> str:
    is_chosen = crc32(f"{ending}{word.lower()}".encode()) % _ONE_IN.get(word[0], _ONE_WORD_IN) == 0
    return word + ending if is_chosen else word


def grown_posts(corpus: str, first_round: int = 1) -> Iterator[dict[str, Any]]:
    posts = [post for post in read_posts([corpus]) if isinstance(post, Post)]
    for number in count(first_round):
        ending = "".join(_SYLLABLES[int(digit)] for digit in f"{number:02}")
        rename = cache(partial(_renamed, ending))
        for at, post in enumerate(posts):
            text = _RENAMEABLE.sub(lambda word, rename=rename: rename(word[0]), post.text)
            fields = {"author": post.author, "created_at": post.created_at, "lang": post.lang}
            yield {**post.fields, "id": f"r{number}-{at}", "text": f"{text} {ending}", **fields}


def write_lines(path: Path, records: Iterator[dict[str, Any]]) -> Path:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(record) + b"\n" for record in records)
    return path
