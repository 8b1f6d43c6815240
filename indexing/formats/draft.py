from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple


class Draft(NamedTuple):
    """A post as its format gives it, before its values are checked.

    With `is_deletion` it is only a notice that the post with its `platform_id` was deleted. `zone` is that of
    a time that names none. `columns` says, for a plain record, which key served for which part.
    """

    id: Any
    text: Any
    author: Any = None
    created_at: Any = None
    lang: Any = None
    platform_id: str | None = None
    private: bool = False
    fields: Mapping[str, Any] = MappingProxyType({})
    aliases: Sequence[Any] = ()
    repost_of: str | None = None
    computed: Sequence[Any] = ()
    is_deletion: bool = False
    zone: str | None = None
    columns: tuple[tuple[str, str], ...] = ()


def deletion_notice(platform_id: str | None) -> list[Draft]:
    return [Draft(None, None, platform_id=platform_id, is_deletion=True)] if platform_id else []


def other_fields(
    record: Mapping[str, Any], left_out: frozenset[str] | None = None, **common: Any
) -> dict[str, Any]:
    """The `common` fields (likes, reposts, replies, is_repost, url), and the record's own that are not
    `left_out`; None leaves out all of those."""
    own = {} if left_out is None else {name: value for name, value in record.items() if name not in left_out}
    for name in ("likes", "reposts", "replies"):
        if isinstance(count := common.get(name), str) and count.isdecimal():  # as archives write them
            common[name] = int(count[:15])
    return own | {name: value for name, value in common.items() if value is not None}
