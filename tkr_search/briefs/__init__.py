"""What happened in a selection, told in its own posts and counts."""
