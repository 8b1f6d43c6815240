from typing import Any, NamedTuple


class Draft(NamedTuple):
    """A post as its format gives it, before its values are checked."""

    id: Any
    text: Any
    author: Any = None
    created_at: Any = None
    lang: Any = None
    platform_id: str | None = None
    private: bool = False
