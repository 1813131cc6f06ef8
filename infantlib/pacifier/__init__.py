"""Self-exploration: infants with a pacifier that makes sounds (Spisak et al., 2025)."""
