"""What the pacifier studies have in common: a protocol, a learner, and ages.

A study that decides an inherited setting for itself declares it a ``ClassVar``, so that it is no longer a parameter.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Self

import pandas as pd
import xarray as xr
from pydantic import PlainValidator, field_validator, model_validator

from infantlib.pacifier import life, summary
from infantlib.pacifier.ages import Ages, read_motives, with_motives
from infantlib.pacifier.infant import AGES, EMBODIED, RELEASED, Factors, Infant, Learner, Motive, Reading
from infantlib.pacifier.measures import measure
from infantlib.pacifier.protocol import ORDERS, SIX_PHASES, THRESHOLD, Condition, Measured, Order, Protocol
from infantlib.pacifier.sac import SAC
from infantlib.pacifier.ssl import SSL
from infantlib.running.chunks import Cohort, Simulator
from infantlib.settings import SettingError, Settings, Source, setting
from infantlib.study import Study

_LEARNER, _READING, _MEASURED = "What chooses the commands.", "How the paper is read.", "The signal that is measured."


class Experiment(Study):
    """Infants who go through a protocol. The learner is the released program's, unless another is given."""

    phases: tuple[Condition, ...] = setting(
        SIX_PHASES, "The phases. The other order swaps analog and non-analog.", "paper", min_length=1
    )
    phase_steps: tuple[int, ...] = setting((900,), "Steps of 0.1 s in every phase, or in each.", "paper", min_length=1)
    threshold: float = setting(THRESHOLD, "Pressure that makes a sound, in model units (1 is 0.6 psi).", "released")
    orders: tuple[Order, ...] = setting(ORDERS, "First sounds, shared out evenly.", "paper", min_length=1, max_length=2)
    learner: SSL | Learner = setting(SSL(), _LEARNER, "released")
    reading: Reading = setting(RELEASED, _READING, "released")
    measured: Measured = setting("command", _MEASURED, "released")

    @property
    def protocol(self) -> Protocol:
        return Protocol.of(self.phases, self.phase_steps, self.threshold)

    def cohorts(self) -> list[Cohort[Infant]]:
        """Who takes part."""
        raise NotImplementedError

    def group(
        self, factors: Factors, size: int, family: str, labels: Mapping[str, Any], **changes: Any
    ) -> list[Cohort[Infant]]:
        """``size`` alike infants, shared between the orders. ``changes`` are to other settings of :class:`Infant`."""
        settings: dict[str, Any] = {"factors": factors, "reading": self.reading, "learner": self.learner}
        settings |= {"passes": getattr(self, "passes", 1), **changes}
        protocols, labels = self._protocols(), {"measured": self.measured, **labels}
        return [
            Cohort(Infant(**{"protocol": protocol, **settings}), count, {**labels, "first": first}, f"{family}/{first}")
            for place, (first, protocol) in enumerate(protocols.items())
            if (count := len(range(place, size, len(protocols))))
        ]

    def run(self) -> xr.Dataset:
        """Each infant's last pass."""
        return self.simulate(life.LAST_PASS, self.cohorts())

    def measures(self) -> pd.DataFrame:
        return measure(summary.summarise(self.run()))

    def simulate[S: Settings](self, simulator: Simulator[S], cohorts: Sequence[Cohort[S]]) -> xr.Dataset:
        """As any study does, except that the self-supervised learner stays on the CPU, and its runs say so."""
        study = self.model_copy(update={"device": "cpu"}) if type(self.learner) is SSL else self
        return Study.simulate(study, simulator, cohorts)

    def idle_choices(self) -> dict[str, str]:
        """The settings of ``reading`` that can change nothing here, and why."""
        if type(self.learner) is SAC:
            return {"through_mouth": "the reinforcement learner takes no gradient through the world"}
        if "pressure" not in (self.reading.sound_from, self.reading.fatigue_on):
            return {"through_mouth": "neither the sound nor fatigue comes from the mouth"}
        return {}

    def _protocols(self) -> dict[Order, Protocol]:
        return _in_orders(self.phases, self.phase_steps, self.threshold, self.orders)

    @model_validator(mode="after")
    def _protocol_is_valid(self) -> Self:
        self._protocols()
        return self

    @model_validator(mode="after")
    def _reading_has_an_effect(self) -> Self:
        if field := type(self).model_fields.get("reading"):
            moved, idle = [name for name, _ in set(self.reading) - set(field.default)], self.idle_choices()
            if moved and all(name in idle for name in moved):
                raise SettingError(f"reading.{min(moved)} changes nothing in this study: {idle[min(moved)]}.")
        return self


@cache
def _in_orders(
    phases: Sequence[Condition], steps: Sequence[int], threshold: float, orders: Sequence[Order]
) -> dict[Order, Protocol]:
    return {first: Protocol.of(phases, steps, threshold).starting_with(first) for first in orders}


class Summarised(Experiment):
    """An experiment too large to keep its runs: the workers return measures."""

    def run(self) -> xr.Dataset:
        """Each infant's measures."""
        return self.simulate(summary.SUMMARISED, self.cohorts())

    def measures(self) -> pd.DataFrame:
        return measure(self.run())


class Reinforced(Experiment):
    """An experiment on the reinforcement learner, as we read the paper's text."""

    learner: SAC = setting(SAC(), _LEARNER)
    reading: Reading = setting(EMBODIED, _READING, "paper")
    measured: Measured = setting("pressure", _MEASURED, "paper")
    passes: int = setting(10, "Times through the protocol. The last is reported.", "paper", ge=1, le=1000)


def _by_age(name: str, source: Source) -> Any:
    values = tuple(dict.fromkeys(getattr(factors, name) for factors in AGES.values()))
    description = f"{Factors.model_fields[name].description} One value, or a newborn's and a two-month-old's."
    return setting(values, description, source, min_length=1, max_length=2)


class _ByAge(Experiment):
    """A group of infants for each of ``ages``, which a subclass provides."""

    if TYPE_CHECKING:

        @property
        def ages(self) -> Mapping[str, Factors]: ...

    infants: int = setting(20, "Infants of each age.", "paper", ge=1)
    prediction: tuple[float, ...] = _by_age("prediction", "released")
    novelty: tuple[float, ...] = _by_age("novelty", "paper")
    fatigue: tuple[float, ...] = _by_age("fatigue", "released")
    strength: tuple[float, ...] = _by_age("strength", "released")
    memory: tuple[int, ...] = _by_age("memory", "paper")
    sensory_noise: tuple[float, ...] = _by_age("sensory_noise", "released")
    motor_noise: tuple[float, ...] = _by_age("motor_noise", "released")

    def _papers_ages(self) -> dict[str, Factors]:
        return {
            age: Factors(**{name: getattr(self, name)[place] for name in Factors.model_fields})
            for age, place in zip(AGES, (0, -1), strict=True)
        }

    def both_ages(self, labels: Mapping[str, Any], **changes: Any) -> list[Cohort[Infant]]:
        """A group of each age. The groups of two calls are twins, with the same random draws."""
        return [
            cohort
            for age, factors in self.ages.items()
            for cohort in self.group(factors, self.infants, age, {**labels, "age": age}, **changes)
        ]

    def cohorts(self) -> list[Cohort[Infant]]:
        return self.both_ages({})

    @field_validator(*Factors.model_fields, check_fields=False)
    @classmethod
    def _equal_ages_share_one_value(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(dict.fromkeys(values))


class TwoAges(_ByAge):
    """Newborns and two-month-olds."""

    @property
    def ages(self) -> dict[str, Factors]:
        return self._papers_ages()

    @model_validator(mode="after")
    def _factors_are_valid(self) -> Self:
        _ = self.ages
        return self


NamedAges = Annotated[Ages, PlainValidator(Ages.read)]


class AnyAges(_ByAge):
    """Any named ages, with any motives.

    An age called "2mo" starts from the study's two-month-old, and any other from its newborn. What an age names wins.
    """

    motives: Annotated[tuple[Motive, ...], PlainValidator(read_motives)] = setting(
        (), "Loss terms of your own, in Python: a list of functions, or a dict from each to its weight."
    )
    ages: NamedAges = setting(
        Ages.read(list(AGES)), "Named groups, each with the factors in which it differs.", "paper"
    )

    def replace(self, **changes: Any) -> Self:
        """A checked copy. A factor that is changed reaches every age that does not name it."""
        return super().replace(**{"ages": self.ages.given, **changes})

    def changed(self) -> dict[str, Any]:
        changes = {name: value for name, value in super().changed().items() if name != "ages"}
        usual = self.replace(ages=self.default("ages").given)
        return changes if usual.ages == self.ages else changes | {"ages": self.ages.given}

    @model_validator(mode="after")
    def _fill_in_the_ages(self) -> Self:
        papers = {age: with_motives(factors, self.motives) for age, factors in self._papers_ages().items()}
        vars(self)["ages"] = Ages(self.ages.given, papers)
        return self
