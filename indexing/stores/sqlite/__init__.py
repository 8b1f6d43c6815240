from tkr_search.indexing.stores.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
