"""Parameters that belong to a chapter, and to no study."""

from pydantic import field_validator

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


OPTIONS: tuple[type[Options], ...] = (Resampling,)
