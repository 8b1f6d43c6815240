"""The HTTP API and the explorer. They need the `web` extra."""
