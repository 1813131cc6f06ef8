"""The attention paper's claims, in the paper's order."""

from infantbook.attention.claims import architecture, curiosity, early, looking

CLAIMS = (*looking.CLAIMS, *architecture.CLAIMS, *curiosity.CLAIMS, *early.CLAIMS)
