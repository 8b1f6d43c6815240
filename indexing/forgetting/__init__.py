"""Removing posts, with the retweets that carry their text, and keeping them out for good."""

from tkr_search.indexing.forgetting.marks import are_forgotten
from tkr_search.indexing.forgetting.removal import Forgotten, allow_again, apply_deletions, forget, scrub

__all__ = ["Forgotten", "allow_again", "apply_deletions", "are_forgotten", "forget", "scrub"]
