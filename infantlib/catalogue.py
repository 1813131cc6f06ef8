"""Every study and every claim in the book."""

from infantlib.attention import claims as attention_claims
from infantlib.attention import studies as attention_studies
from infantlib.beyond import studies as further_studies
from infantlib.claims import Claim
from infantlib.pacifier import claims as pacifier_claims
from infantlib.pacifier import studies as pacifier_studies
from infantlib.study import Study

STUDIES: tuple[type[Study], ...] = (*pacifier_studies.STUDIES, *attention_studies.STUDIES, *further_studies.STUDIES)

PAPERS: dict[str, tuple[Claim, ...]] = {
    "Self-exploration": pacifier_claims.CLAIMS,
    "Social attention": attention_claims.CLAIMS,
}
CLAIMS: tuple[Claim, ...] = tuple(claim for claims in PAPERS.values() for claim in claims)
