"""Pure functions of one post."""

# Raise it whenever a change, to code or to the shipped tables, gives any text another analysis.
ANALYSIS_VERSION = 3
