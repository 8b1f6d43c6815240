"""Index social media posts, see what a hashtag is about, and answer questions with that knowledge."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tkr_search.analysis import analyze
    from tkr_search.answering.answerer import Answerer
    from tkr_search.corpus import Corpus
    from tkr_search.indexing.errors import TkrError
    from tkr_search.indexing.post import Post

__all__ = ["Answerer", "Corpus", "Post", "TkrError", "analyze"]

# Each of these libraries would tell its makers of its use, and reads its variable when it is imported. The
# last keeps transformers from asking a service to convert a model.
for _name in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "DISABLE_SAFETENSORS_CONVERSION"):
    os.environ.setdefault(_name, "1")

_HOMES = {
    "Answerer": "tkr_search.answering.answerer",
    "Corpus": "tkr_search.corpus",
    "Post": "tkr_search.indexing.post",
    "TkrError": "tkr_search.indexing.errors",
    "analyze": "tkr_search.analysis",
}


def __getattr__(name: str) -> Any:
    """Names load on first use, since Answerer brings in torch."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
