"""What other posts say about a topic."""
