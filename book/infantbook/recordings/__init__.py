"""What the chapter on a lab's own recordings needs."""
