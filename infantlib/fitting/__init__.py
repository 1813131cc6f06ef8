"""Fitting the self-supervised learner to recordings of pressure, by simulation-based inference."""

# Simulated infants that a fit learns from. Here, so that settings can be checked without loading PyTorch.
SIMULATIONS, FEWEST_SIMULATIONS, MOST_SIMULATIONS = 10_000, 400, 200_000
