"""Posts in, counts out. It installs as tkr_search.indexing, and imports neither torch nor the rest."""
