"""What every neural model here needs: a device, a hub encoder, batches, spans, a saved form."""
