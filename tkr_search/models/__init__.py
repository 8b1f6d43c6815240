"""What all models need (a runtime, the hub, batches, spans, a saved form), and two stock models."""
