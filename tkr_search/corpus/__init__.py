"""A store of posts, and every look-up in it."""

from tkr_search.corpus.lookups import MOST_RESULTS, Corpus

__all__ = ["MOST_RESULTS", "Corpus"]
