"""Bringing a store of an earlier release up to date, by rebuilding it from its own posts."""

import logging

from tkr_search.indexing.stores.protocol import EVERYTHING, Store, Unwritable

_QUICK_POSTS = 1000
_log = logging.getLogger("tkr")


def upgrade(store: Store, workers: int) -> None:
    """A kill loses nothing, and the next call starts again. A store that cannot be written stays as it is."""
    from tkr_search.indexing.pipeline import reindex

    try:
        store.require_writable()
        with store.writer():  # another process may be at it; this waits for that one
            if not store.is_outdated():
                return
        _log.log(
            logging.WARNING if store.size(EVERYTHING).posts > _QUICK_POSTS else logging.INFO,
            "Upgrading %s to this release's format. It takes as long as indexing did, once.",
            store.name,
        )
        reindex(store, workers=workers)
    except Unwritable:
        _log.info("%s cannot be written, so it is read in its earlier format.", store.name)
