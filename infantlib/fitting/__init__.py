"""Fitting the self-supervised learner to recordings of pressure, by simulation-based inference."""
