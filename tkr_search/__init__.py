"""Index social media posts, see what a hashtag is about, and answer questions with that knowledge."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from indexing.errors import TkrError
    from indexing.post import Post
    from tkr_search.answering.answerer import Answerer
    from tkr_search.corpus import Corpus

__all__ = ["Answerer", "Corpus", "Post", "TkrError"]

_HOMES = {
    "Answerer": "tkr_search.answering.answerer",
    "Corpus": "tkr_search.corpus",
    "Post": "indexing.post",
    "TkrError": "indexing.errors",
}


def __getattr__(name: str) -> Any:
    """Names load on first use, since Answerer brings in torch."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
