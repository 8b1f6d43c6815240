"""Pure functions of one post."""

# Raise it whenever a change, to code or to the files in data/, gives any text another analysis.
ANALYSIS_VERSION = 1
