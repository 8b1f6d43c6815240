"""What happened in a selection, told in its own posts and counts. No models."""

from tkr_search.briefing.brief import Brief, make_brief

__all__ = ["Brief", "make_brief"]
