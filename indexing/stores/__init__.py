"""Where posts and their counts are kept."""

import base64
import re
from contextlib import suppress
from pathlib import Path

from tkr_search.indexing.errors import TkrError
from tkr_search.indexing.stores.protocol import Store

# Also a URL that lacks its scheme, which as a path would be echoed with its password.
_SERVER = re.compile(r"://|^https?:|^[^/\\:]+:[^\\]*@|^[\w.-]+:\d+/")


def _cloud_address(location: str) -> str | None:
    """The host that an Elastic Cloud id stands for, or None if the location is no such id.

    One is a label, a colon, and "DOMAIN$ELASTICSEARCH$KIBANA" in base64.
    """
    with suppress(ValueError):
        decoded = base64.b64decode(location.rpartition(":")[2] + "==").decode()
        if parts := re.fullmatch(r"([\w-]+(?:\.[\w-]+)+(?::\d+)?)\$([\w-]+)(?:\$.*)?", decoded):
            return f"{parts[2]}.{parts[1]}"
    return None


def open_store(location: str | Path, *, create: bool = False) -> Store:
    """Opens the store at a file path, for SQLite, or at http(s)://host:port/NAME, for Elasticsearch."""
    if address := _cloud_address(str(location)):
        raise TkrError(f"That is an Elastic Cloud id; give its address: --store https://{address}/NAME")
    if _SERVER.search(str(location)):
        from tkr_search.indexing.stores.elastic import ElasticStore

        return ElasticStore(str(location), create=create)
    from tkr_search.indexing.stores.sqlite import SqliteStore

    return SqliteStore(Path(location).expanduser(), create=create)
