"""Index social media posts, see what a hashtag is about, and answer questions with that knowledge."""

# ruff: noqa: PTH100, PTH111, PTH117  # pathlib raises where it cannot expand ~

import logging
import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tkr_search.analysis import analyze
    from tkr_search.answerer import Answerer
    from tkr_search.corpus import Corpus
    from tkr_search.indexing.errors import TkrError
    from tkr_search.indexing.post import Post

__all__ = ["Answerer", "Corpus", "Post", "TkrError", "analyze"]

# The Hugging Face libraries read these when they are imported. The first keeps them from reporting on their
# use, and the second from asking a service to convert a model.
for _name in ("HF_HUB_DISABLE_TELEMETRY", "DISABLE_SAFETENSORS_CONVERSION"):
    os.environ.setdefault(_name, "1")

_CACHE_VARIABLES = (
    "TKR_CACHE",
    "XDG_CACHE_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
    "HUGGINGFACE_HUB_CACHE",
    "HF_XET_CACHE",
)
_MODULES = {
    "Answerer": "tkr_search.answerer",
    "Corpus": "tkr_search.corpus",
    "Post": "tkr_search.indexing.post",
    "TkrError": "tkr_search.indexing.errors",
    "analyze": "tkr_search.analysis",
}


def _make_caches_absolute() -> None:
    """Keeps models out of the working folder, where an empty or relative cache path would put them.

    The hub's library reads these variables when it is imported, so this runs first.
    """
    for name in _CACHE_VARIABLES:
        given = os.environ.pop(name, "")
        if os.path.isabs(folder := os.path.expanduser(os.path.expandvars(given))):
            os.environ[name] = folder
        elif given:
            logging.getLogger("tkr").warning("%s is ignored, since %r is not an absolute path.", name, given)
    if not os.path.isabs(os.path.expanduser("~")):  # a user without a home, as in some containers
        os.environ.setdefault("XDG_CACHE_HOME", os.path.abspath("/.cache"))


_make_caches_absolute()


def __getattr__(name: str) -> Any:
    """Imports a public name on first use, which keeps start-up quick."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
