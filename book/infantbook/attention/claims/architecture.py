"""The claim about the world model's architecture."""

import pandas as pd

from infantbook.attention import reference
from infantbook.attention.studies import Architectures
from infantbook.claims import Claim, Finding, above
from infantlib.statistics import geometric_mean


def _per_group_wins(table: pd.DataFrame) -> Finding:
    final = table[(table["condition"] == "main") & (table["check"] == table["check"].max())]
    errors = final.pivot(index=["behaviour", "replicate"], columns="architecture", values="animate_loss").reset_index()
    ours = geometric_mean(errors["joint"] / errors["per-group"], errors["replicate"])
    return above(ours, 1, published=geometric_mean(reference.architecture_gap()).value, ratio=True)


CLAIMS = (
    Claim(
        "A5",
        "The per-group world model beats the joint one.",
        "Fig. 3a",
        "our reconstruction",
        "Joint error over per-group error, on the same long recording of the mixture room, has a geometric mean "
        "above 1.",
        "social-attention/architecture",
        (Architectures,),
        _per_group_wins,
        unit="times the per-group error",
        figure="fig-3a",
    ),
)
