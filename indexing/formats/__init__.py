"""Records to posts, with a module for each export format."""

from tkr_search.indexing.formats.objects import posts_from
from tkr_search.indexing.formats.reading import read_posts

__all__ = ["posts_from", "read_posts"]
