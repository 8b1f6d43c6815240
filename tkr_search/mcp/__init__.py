"""The store, read-only, for assistants that speak the Model Context Protocol."""
