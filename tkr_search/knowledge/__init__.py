"""A post's topics, and what other posts say about them."""
