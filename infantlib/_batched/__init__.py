"""Batched layers, optimiser and random streams. Every array here has a leading axis of agents."""
