"""Removing posts with every trace of their words, and keeping them out."""

from tkr_search.indexing.forgetting.removal import Forgotten, allow_again, forget
from tkr_search.indexing.forgetting.screen import Screen
from tkr_search.indexing.forgetting.traces import wipe

__all__ = ["Forgotten", "Screen", "allow_again", "forget", "wipe"]
