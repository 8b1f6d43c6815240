"""Marking entities in posts: files of tagged texts, and the tagger."""
