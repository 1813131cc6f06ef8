"""Parameters that belong to a chapter, and to no study."""

from typing import Annotated

from pydantic import Field, field_validator

from infantlib.fitting import FEWEST_SIMULATIONS, MOST_SIMULATIONS, SIMULATIONS
from infantlib.pacifier.bootstrap import MOST_RESAMPLES, RESAMPLES, check_resamples
from infantlib.settings import setting
from infantlib.study import Scaled


class Options(Scaled):
    """Base of a chapter's own parameters. They are declared, checked and documented as a study's are."""

    def try_out(self) -> None:
        """Raise now whatever the chapter would raise later. A build calls this before any chapter runs."""

    def files(self) -> dict[str, list[str]]:
        """Parameters that name files, with patterns written out, so that a build sees when one of them changes."""
        return {}


class Resampling(Options):
    """The paper's bootstrap within each infant."""

    name = "resampling"
    resamples: int = setting(RESAMPLES, "Resamples for each test. 0 means the default.", "paper", le=MOST_RESAMPLES)

    @field_validator("resamples")
    @classmethod
    def _enough(cls, resamples: int) -> int:
        check_resamples(resamples := resamples or RESAMPLES)
        return resamples


class Planning(Options):
    """The power of a pacifier study, for each spread between infants and each length of phase."""

    name = "planning"
    sizes = {"quick": {"phase_seconds": (30.0, 90.0), "pool": 20}}  # noqa: RUF012
    spreads: tuple[Annotated[float, Field(ge=0, le=100)], ...] = setting(
        (0.0, 1.0, 2.0), "SDs between real infants, as multiples of the mean effect.", min_length=1
    )
    phase_seconds: tuple[Annotated[float, Field(ge=1, le=3600)], ...] = setting(
        (30.0, 60.0, 90.0), "Lengths of a phase, in seconds.", min_length=1
    )
    pool: int = setting(200, "Simulated infants that the planned studies are drawn from.", ge=4, le=100_000)

    @field_validator("spreads", "phase_seconds")
    @classmethod
    def _each_once(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(values)))


class Identifiability(Options):
    """How well a fit recovers the factors of simulated infants."""

    name = "identifiability"
    sizes = {"quick": {"simulations": FEWEST_SIMULATIONS, "known": 30, "session_seconds": 36}}  # noqa: RUF012
    simulations: int = setting(
        SIMULATIONS, "Simulated infants that a fit learns from.", ge=FEWEST_SIMULATIONS, le=MOST_SIMULATIONS
    )
    known: int = setting(200, "Infants with known factors, in each test of the fit.", ge=20, le=2000)
    session_seconds: int = setting(540, "Length of a session, in seconds.", "paper", ge=36, le=3600, multiple_of=18)


OPTIONS: tuple[type[Options], ...] = (Resampling, Identifiability, Planning)
