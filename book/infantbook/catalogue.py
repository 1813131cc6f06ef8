"""Every study and every claim in the book."""

from infantbook.attention import claims as attention_claims
from infantbook.attention import studies as attention_studies
from infantbook.beyond import studies as further_studies
from infantbook.beyond.series import Series
from infantbook.claims import Claim
from infantbook.options import OPTIONS
from infantbook.pacifier import claims as pacifier_claims
from infantbook.pacifier import studies as pacifier_studies
from infantbook.recordings.options import YourData
from infantlib.study import Scaled, Study

STUDIES: tuple[type[Study], ...] = (
    *pacifier_studies.STUDIES,
    *attention_studies.STUDIES,
    *further_studies.STUDIES,
    Series,
)
SECTIONS: tuple[type[Scaled], ...] = (*STUDIES, *OPTIONS, YourData)
"""All that a parameter file can reach."""

PAPERS: dict[str, tuple[Claim, ...]] = {
    "Self-exploration": pacifier_claims.CLAIMS,
    "Social attention": attention_claims.CLAIMS,
}
CLAIMS: tuple[Claim, ...] = tuple(claim for claims in PAPERS.values() for claim in claims)
