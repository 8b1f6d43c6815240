"""Reading a post with its topic knowledge to answer a question."""
