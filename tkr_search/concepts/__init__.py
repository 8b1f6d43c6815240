"""What a set of posts is about, by counting: Eq. 2, contrasts, rising hashtags, timelines. No models."""
