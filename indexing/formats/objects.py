"""Posts from Python's own objects: texts, records, `Post`s and the rows of a DataFrame."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.files import ReadOptions, Record, Skip
from tkr_search.indexing.files.items import DEFAULT_OPTIONS, DELETION
from tkr_search.indexing.files.limits import MAX_FIELDS
from tkr_search.indexing.files.values import is_empty
from tkr_search.indexing.formats.columns import guess_columns
from tkr_search.indexing.formats.lookahead import Lookahead
from tkr_search.indexing.formats.posts import OnColumn, PostMaker
from tkr_search.indexing.post import Post

_PLACE = "the posts given"
_ROWS_AT_ONCE = 10_000


def _as_frame(items: Any) -> Any:
    """A DataFrame, or one of its rows, as a DataFrame. None for all else, such as a Series of texts."""
    if not hasattr(items, "iloc"):
        return None
    if hasattr(items, "columns"):
        return items
    is_row = items.index.dtype.kind == "O" and guess_columns(tuple(map(str, items.index[:MAX_FIELDS]))).text
    return items.to_frame().T if is_row else None


def _rows(frame: Any) -> Iterator[dict[str, Any]]:
    """A DataFrame's rows, with None for each kind of missing value. A named index is a column too."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    if frame.columns.has_duplicates:
        raise TkrError(f"Two columns are named {frame.columns[frame.columns.duplicated()][0]!r}; rename one.")
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        some = frame.iloc[start : start + _ROWS_AT_ONCE].astype(object).rename(columns=str)
        yield from some.where(some.notna(), None).to_dict("records")


def _as_record(item: object, number: int) -> Record | Skip:
    if isinstance(item, Post | str) or is_empty(item):
        post = item if isinstance(item, Post) else Post("", item if isinstance(item, str) else "")
        return Record(post.as_json(), _PLACE, number)
    if isinstance(item, Mapping):
        return Record(dict(item), _PLACE, number)
    detail = f"a post is a string, a mapping or a Post, not {type(item).__name__}"
    return Skip("not_a_post", _PLACE, number, detail)


def posts_from(
    items: Iterable[object], options: ReadOptions = DEFAULT_OPTIONS, on_column: OnColumn | None = None
) -> Iterator[Post | Skip]:
    """The posts in Python objects. An item that is no post is skipped, with its number as its line.

    After the last item, raises TkrError if one was ambiguous, or if none was a post.
    """
    fault, first_skip, has_post = None, None, False
    frame = _as_frame(items)
    is_frame = frame is not None
    records = Lookahead(map(_as_record, _rows(frame) if is_frame else items, count(1)))
    maker = PostMaker(options, on_column, records)
    for record in records:
        maker = maker if is_frame else maker.for_another_source()
        try:
            made = maker.posts(record) if isinstance(record, Record) else [record]
        except TkrError as error:
            fault, made = fault or error, [Skip("ambiguous", _PLACE, record.line, str(error))]
        if is_frame and record.line == 1 and isinstance(record, Record):
            maker.require_chosen_columns(record)
        for each in made:
            if isinstance(each, Skip):
                first_skip = first_skip or each
            has_post |= isinstance(each, Post) or each.reason in (DELETION, "private")
            yield each
    if fault:
        raise fault
    if first_skip and not has_post:
        raise TkrError(f"No item is a post (item {first_skip.line}: {first_skip.detail}).")
