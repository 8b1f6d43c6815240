"""A store of posts, and every look-up in it."""

from tkr_search.corpus.lookups import Corpus
from tkr_search.corpus.searching import MOST_RESULTS

__all__ = ["MOST_RESULTS", "Corpus"]
