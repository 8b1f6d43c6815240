"""From what a user types to the posts meant."""

from tkr_search.indexing.stores.protocol import Selection
from tkr_search.selection.conditions import MOST_QUERY_WORDS, Conditions, Described, select
from tkr_search.selection.periods import shifted
from tkr_search.selection.resolving import resolve
from tkr_search.selection.where import BadSelection

__all__ = [
    "MOST_QUERY_WORDS",
    "BadSelection",
    "Conditions",
    "Described",
    "Selection",
    "resolve",
    "select",
    "shifted",
]
