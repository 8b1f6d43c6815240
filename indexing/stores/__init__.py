"""Where posts and their counts are kept."""

from pathlib import Path

from indexing.stores.protocol import Store


def open_store(location: str | Path, *, create: bool = False) -> Store:
    """`location` is a file path for SQLite, or http(s)://host:port/NAME for Elasticsearch."""
    if "://" in str(location):
        from indexing.stores.elastic import ElasticStore

        return ElasticStore(str(location), create=create)
    from indexing.stores.sqlite import SqliteStore

    return SqliteStore(Path(location).expanduser(), create=create)
