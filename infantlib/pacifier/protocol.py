"""A protocol is a list of phases and a threshold. Time is in steps of 0.1 s and pressure in model units."""

from collections.abc import Sequence
from typing import Literal, Self, get_args

import numpy as np

from infantlib.settings import SettingError, Settings, setting, unknown_name

STEP_SECONDS = 0.1
PSI_PER_MODEL_UNIT = 0.6
THRESHOLD = 0.1667  # model units: 0.1 psi, as the released program rounds it

Condition = Literal["baseline", "analog", "non-analog"]
Order = Literal["analog", "non-analog"]
Measured = Literal["command", "pressure"]
"""What the infant asks of its mouth, or what the mouth does."""
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
"""A condition's place here is its code in a run."""
ORDERS: tuple[Order, ...] = get_args(Order)
SIX_PHASES: tuple[Condition, ...] = ("baseline", *ORDERS, *ORDERS, "baseline")


class Phase(Settings):
    """A stretch of time in which the pacifier follows one rule."""

    per_agent = ("condition",)

    condition: Condition = setting("baseline", "What pressure above the threshold sounds like.", "paper")
    steps: int = setting(900, "Length, in steps of 0.1 s.", "paper", ge=1)


class Protocol(Settings):
    """One session. The default is Rochat and Striano's, starting with analog."""

    batched_parts = ("phases",)

    phases: tuple[Phase, ...] = setting(
        tuple(Phase(condition=condition) for condition in SIX_PHASES), "The phases, in order.", "paper", min_length=1
    )
    threshold: float = setting(
        THRESHOLD, "Pressure that makes a sound, in model units (1 unit is 0.6 psi).", "released", gt=0, lt=1
    )

    @classmethod
    def of(
        cls,
        conditions: Sequence[Condition] = SIX_PHASES,
        steps: int | Sequence[int] = 900,
        threshold: float = THRESHOLD,
    ) -> Self:
        """A protocol from its conditions, with one length for all phases or one for each."""
        lengths = np.atleast_1d(steps).tolist()
        if len(lengths) not in (1, len(conditions)):
            raise SettingError(f"{len(lengths)} lengths for {len(conditions)} phases. Allowed: one, or one for each.")
        lengths *= len(conditions) // len(lengths)
        phases = tuple(Phase(condition=c, steps=n) for c, n in zip(conditions, lengths, strict=True))
        return cls(phases=phases, threshold=threshold)

    def starting_with(self, first: Order) -> Self:
        """This protocol, with analog and non-analog swapped if its first sound is of the other kind."""
        if first not in ORDERS:
            raise unknown_name("order", first, ORDERS)
        if next((phase.condition for phase in self.phases if phase.condition != "baseline"), first) == first:
            return self
        other = {"baseline": "baseline", "analog": "non-analog", "non-analog": "analog"}
        return self.replace(phases=tuple(phase.replace(condition=other[phase.condition]) for phase in self.phases))

    @property
    def lengths(self) -> tuple[int, ...]:
        return tuple(phase.steps for phase in self.phases)

    @property
    def steps(self) -> int:
        return sum(self.lengths)

    @property
    def codes(self) -> list[int]:
        """Each phase's condition, as its place in ``CONDITIONS``."""
        return [CONDITIONS.index(phase.condition) for phase in self.phases]

    def phase_of_step(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.phases)), self.lengths)
