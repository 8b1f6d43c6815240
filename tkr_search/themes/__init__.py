"""A selection's posts, grouped by what they are about."""

from tkr_search.themes.results import FEWEST_TEXTS, MOST_THEMES, Theme, Themes, too_few

__all__ = ["FEWEST_TEXTS", "MOST_THEMES", "Theme", "Themes", "too_few"]
