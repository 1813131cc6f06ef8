"""The attention paper's claims. Each test is a pure function of a study's measures."""

from infantbook.attention.claims import curiosity, early, gaze
from infantbook.attention.claims.rules import BASELINES, EARLY, GAMMA, LATE
from infantbook.claims import Claim

__all__ = ["BASELINES", "BY_ID", "CLAIMS", "EARLY", "GAMMA", "LATE", "in_chapter"]

CLAIMS = (*gaze.CLAIMS, *curiosity.CLAIMS, *early.CLAIMS)
BY_ID = {claim.id: claim for claim in CLAIMS}


def in_chapter(chapter: str) -> list[Claim]:
    return [claim for claim in CLAIMS if claim.chapter == f"social-attention/{chapter}"]
