"""Files in, posts out: bytes -> text -> records -> drafts (one module per export format) -> posts."""

from indexing.sources.files import total_bytes
from indexing.sources.items import ReadOptions, Record, Skip
from indexing.sources.posts import post_from
from indexing.sources.reading import read_posts
from indexing.sources.records import read_records
from indexing.sources.values import as_id, as_text, pick

__all__ = [
    "ReadOptions",
    "Record",
    "Skip",
    "as_id",
    "as_text",
    "pick",
    "post_from",
    "read_posts",
    "read_records",
    "total_bytes",
]
