"""A developmental series between the first paper's two ages."""

from infantlib.pacifier.ages import Ages
from infantlib.pacifier.experiment import NamedAges
from infantlib.pacifier.studies import SelfSupervised
from infantlib.settings import setting

BETWEEN = {
    "0mo": {},
    "2wk": {"memory": 2, "novelty": 0.25},
    "4wk": {"memory": 3, "novelty": 0.5},
    "6wk": {"memory": 4, "novelty": 0.75},
    "2mo": {},
}
"""Memory and novelty rise in equal steps. That is our assumption: the paper has only the two ends."""


class Series(SelfSupervised):
    """Self-supervised infants of any ages, on which no claim rests."""

    name = "series"
    sizes = {"quick": {"infants": 10}}  # noqa: RUF012
    ages: NamedAges = setting(Ages.read(BETWEEN), "Named groups, each with the factors in which it differs.")
