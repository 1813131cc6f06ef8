"""Social attention: a curious observer that can only turn its head (Kim et al., 2020)."""
