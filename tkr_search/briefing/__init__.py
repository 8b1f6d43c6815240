"""What happened in a selection, told in its own posts and counts. No models."""

from tkr_search.briefing.brief import Brief, brief_of

__all__ = ["Brief", "brief_of"]
