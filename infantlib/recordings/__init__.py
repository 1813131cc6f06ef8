"""A lab's own recordings: reading them, and passing them through the measures that the simulations use."""
