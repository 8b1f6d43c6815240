"""Where to keep what is slow to make and can be made again."""

import os
from pathlib import Path


def user_cache() -> Path:
    """TKR_CACHE, or else the product's folder in the user's cache."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "tkr-search")
    return Path(os.path.expanduser(os.environ.get("TKR_CACHE") or default))  # noqa: PTH111
