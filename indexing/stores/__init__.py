"""Where posts and their counts are kept."""

import re
from pathlib import Path

from tkr_search.indexing.stores.protocol import Store

# Also a URL that lacks its scheme, which as a path would be echoed with its password.
_SERVER = re.compile(r"://|^https?:|^[^/\\:]+:[^\\]*@|^[\w.-]+:\d+/")


def open_store(location: str | Path, *, create: bool = False) -> Store:
    """`location` is a file path for SQLite, or http(s)://host:port/NAME for Elasticsearch."""
    if _SERVER.search(str(location)):
        from tkr_search.indexing.stores.elastic import ElasticStore

        return ElasticStore(str(location), create=create)
    from tkr_search.indexing.stores.sqlite import SqliteStore

    return SqliteStore(Path(location).expanduser(), create=create)
