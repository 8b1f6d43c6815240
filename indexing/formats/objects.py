"""Posts from Python's own objects: texts, records and `Post`s."""

from collections.abc import Iterable, Iterator, Mapping

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, Record, Skip
from tkr_search.indexing.files.values import is_empty
from tkr_search.indexing.formats.posts import PostMaker
from tkr_search.indexing.post import Post

_PLACE = "the posts given"


def _posts_in(item: object, number: int) -> list[Post | Skip]:
    if isinstance(item, Post):
        fields = item._asdict()
    elif isinstance(item, Mapping):
        fields = dict(item)
    elif isinstance(item, str) or is_empty(item):
        fields = {"text": item or ""}
    else:
        detail = f"a post is a string, a mapping or a Post, not {type(item).__name__}"
        return [Skip("not_a_post", _PLACE, number, detail)]
    # Unlike a file's rows, the items may come from anywhere, so none says how to read the next.
    made = PostMaker(ReadOptions()).posts(Record(fields, _PLACE, number))
    if isinstance(item, Post) and isinstance(made[0], Post):
        return [made[0]._replace(platform_id=item.platform_id)]
    return made


def posts_from(items: Iterable[object]) -> Iterator[Post | Skip]:
    """An item that is no post is skipped, with its number as its line.

    After the last item, raises TkrError if one was ambiguous, or if none was a post.
    """
    fault, first_skip, has_post = None, None, False
    for number, item in enumerate(items, start=1):
        try:
            made = _posts_in(item, number)
        except TkrError as error:
            fault, made = fault or error, [Skip("ambiguous", _PLACE, number, str(error))]
        for each in made:
            if isinstance(each, Skip):
                first_skip = first_skip or each
            has_post |= isinstance(each, Post)
            yield each
    if fault:
        raise fault
    if first_skip and not has_post:
        raise TkrError(f"No item is a post (item {first_skip.line}: {first_skip.detail}).")
