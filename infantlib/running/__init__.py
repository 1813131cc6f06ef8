"""Running populations: chunks, workers and the cache."""
