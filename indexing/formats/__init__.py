"""Records to posts: a module for each platform, and `columns.py` and `survey.py` for all else."""

from tkr_search.indexing.formats.conversation import with_conversation
from tkr_search.indexing.formats.objects import posts_from
from tkr_search.indexing.formats.reading import read_posts

__all__ = ["posts_from", "read_posts", "with_conversation"]
