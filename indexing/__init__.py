"""Posts in, counts out. Imports neither torch nor tkr_search."""
