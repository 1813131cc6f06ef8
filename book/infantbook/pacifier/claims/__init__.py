"""What the self-exploration paper claims. Each test stands beside its claim, and is a pure function of measures."""

from infantbook.claims import Claim
from infantbook.pacifier.claims import ages, grids, memory, one_model, two_learners

CLAIMS: tuple[Claim, ...] = tuple(
    sorted(
        (claim for module in (one_model, ages, memory, grids, two_learners) for claim in module.CLAIMS),
        key=lambda claim: int(claim.id[1:].partition("-")[0]),
    )
)
