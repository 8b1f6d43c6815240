"""A post that lies inside a record, such as {"topic": "flood", "doc": {"id": 1, "text": "..."}}."""

from typing import Any

from tkr_search.indexing.files.values import dig
from tkr_search.indexing.formats.columns import guess_columns, name_words

# Under these lies something else, or somebody else's post.
_NOT_THE_POST = frozenset(
    """error errors like favorite user author profile quoted quote retweeted reply parent embed target card
    direct dm create""".split()
)


def at_path(record: dict[str, Any], path: str) -> dict[str, Any] | None:
    """For "doc.body", the object `doc` if it has a `body`."""
    *outer, last = path.split(".")
    inner = dig(record, *outer)
    return inner if outer and isinstance(inner, dict) and last in inner else None


def only_nested_post(record: dict[str, Any]) -> dict[str, Any] | None:
    """The one object in the record that has a text, with an id, an author or a time beside it."""
    found = []
    for name, inner in record.items():
        if isinstance(inner, dict) and name_words(name).isdisjoint(_NOT_THE_POST):
            columns = guess_columns(tuple(inner))
            found += [inner] * bool(columns.text and (columns.id or columns.author or columns.time))
    return found[0] if len(found) == 1 else None


def raised(inner: dict[str, Any], outer: dict[str, Any]) -> dict[str, Any]:
    """One record of both. The outer gives an id, an author or a time only where the inner has none."""
    own, around = guess_columns(tuple(inner)), guess_columns(tuple(outer))
    parts = ((own.id, around.id), (own.author, around.author), (own.time, around.time))
    beaten = {key for inside, outside in parts if inside for key in outside}
    return {key: value for key, value in outer.items() if key not in beaten and value is not inner} | inner
