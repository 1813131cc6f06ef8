"""Which protocol each infant of a recording went through, so that infants who share one share its simulations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from infantlib.fitting.features import features, on_steps
from infantlib.pacifier.measures import PSI_PER, Session, first_sound
from infantlib.pacifier.protocol import CONDITIONS, ORDERS, STEP_SECONDS, Protocol
from infantlib.recordings.tables import RecordingError, listed

MODEL_HZ = 1 / STEP_SECONDS
SLOWEST_HZ = 5
"""A slower recording could not show sucking at about two a second."""
SLACK = 0.1
"""The share by which an infant's phase may be longer or shorter than its protocol's."""
MOST_PROTOCOLS = 4
LONGEST_SECONDS = 3600


@dataclass(frozen=True)
class Sitting:
    """Infants who went through one protocol, in either order."""

    protocol: Protocol
    """In the order that starts with analog."""
    rate: float
    """Samples a second, if they are fewer than the model's steps. Otherwise ``MODEL_HZ``."""
    sessions: list[Session]

    @property
    def places(self) -> np.ndarray:
        """Each infant's place in the recording."""
        return np.array([session.infants.index[0] for session in self.sessions])

    @property
    def orders(self) -> np.ndarray:
        """Each infant's order, as a place in ``ORDERS``."""
        return np.array([_order(session) for session in self.sessions])

    @property
    def protocols(self) -> list[Protocol]:
        """Each infant's protocol, in its own order."""
        return [self.protocol.starting_with(ORDERS[order]) for order in self.orders]

    def features(self) -> np.ndarray:
        """``(infants, bins, FEATURES)``. Each phase is timed from its own first sample."""
        traces = np.full((len(self.sessions), self.protocol.steps), np.nan, np.float32)
        for trace, session in zip(traces, self.sessions, strict=True):
            parts = np.split(trace, np.cumsum(self.protocol.lengths))
            for part, phase in zip(parts, session.phases, strict=False):
                part[:] = on_steps(session.time[phase], session.pressure[0, phase], len(part))
        return features(traces / PSI_PER["model units"], self.protocol)


def sittings(sessions: Sequence[Session]) -> list[Sitting]:
    """Sort infants by protocol. A session that ended early belongs to the protocol that it began."""
    _check(sessions)
    found, left = [], sorted(sessions, key=lambda session: -len(session.phases))
    while left:
        alike = [session for session in left if _kind(session) == _kind(left[0])]
        lengths = np.array([_seconds(session) for session in alike])
        usual = np.median(lengths, axis=0)
        most_usual = lengths[np.abs(lengths - usual).sum(axis=1).argmin()]
        for seconds in (usual, most_usual):  # the median of two protocols may be neither of them
            protocol = _protocol(left[0], seconds)
            if members := [each for each in left if _rate(each) == _rate(left[0]) and _follows(each, protocol)]:
                break
        found.append(Sitting(protocol, _rate(left[0]), members))
        left = [session for session in left if session not in members]
        if left and len(found) == MOST_PROTOCOLS:
            raise _refusal(
                f"The infants went through more than {MOST_PROTOCOLS} protocols, and each needs its own simulations. "
                f"They differ in their phases, threshold or rate, or by over {SLACK:.0%} in a phase's length. "
                "Fit them in parts.",
                left,
            )
    return found


def _refusal(cause: str, sessions: Sequence[Session]) -> RecordingError:
    """The names go in a note, which a traceback shows and a page does not."""
    error = RecordingError(cause)
    error.add_note(f"This concerns {listed(str(each.infants['infant'].iloc[0]) for each in sessions)}.")
    return error


def _check(sessions: Sequence[Session]) -> None:
    if slow := [each for each in sessions if _rate(each) < SLOWEST_HZ]:
        raise _refusal(f"Pressure is sampled at {1 / slow[0].interval:.2g} Hz. A fit needs {SLOWEST_HZ} or more.", slow)
    if long := [each for each in sessions if _seconds(each).sum() > LONGEST_SECONDS]:
        raise _refusal(f"A session lasts {_seconds(long[0]).sum() / 60:,.0f} minutes. A fit takes at most 60.", long)
    if high := [each for each in sessions if not 0 < _threshold(each) < 1]:
        most = PSI_PER["model units"]
        raise _refusal(f"The threshold is {high[0].threshold:g} psi. The model's pressure is from 0 to {most}.", high)


def _order(session: Session) -> int:
    return int(first_sound(session.condition) == ORDERS[1])


def _rate(session: Session) -> float:
    return min(round(2 / session.interval) / 2, MODEL_HZ)


def _threshold(session: Session) -> float:
    return round(session.threshold / PSI_PER["model units"], 4)


def _codes(session: Session) -> tuple[int, ...]:
    """The phases' conditions, as if analog had come first."""
    swap = (0, 2, 1) if _order(session) else (0, 1, 2)
    return tuple(swap[session.condition[phase.start]] for phase in session.phases)


def _kind(session: Session) -> tuple:
    return _codes(session), _threshold(session), _rate(session)


def _seconds(session: Session) -> np.ndarray:
    return np.array([np.ptp(session.time[phase]) + session.interval for phase in session.phases])


def _protocol(session: Session, seconds: np.ndarray) -> Protocol:
    """Lengths are rounded to 5 s where that is close, so that a lab's next recording gives the same protocol."""
    fives, whole = 5 * np.round(seconds / 5), np.maximum(np.round(seconds), 1)
    steps = np.where(np.abs(fives - seconds) <= SLACK / 3 * seconds, fives, whole) / STEP_SECONDS
    conditions = [CONDITIONS[code] for code in _codes(session)]
    return Protocol.of(conditions, steps.round().astype(int).tolist(), _threshold(session))


def _follows(session: Session, protocol: Protocol) -> bool:
    """Whether no phase is too long, and none too short for a reason other than missing rows or the session's end."""
    codes, seconds = _codes(session), _seconds(session)
    if _threshold(session) != protocol.threshold or list(codes) != protocol.codes[: len(codes)]:
        return False
    starts = session.time[[phase.start for phase in session.phases]]
    room = np.append(starts[1:], np.inf) - np.append(starts[0], (starts + seconds)[:-1])
    planned = STEP_SECONDS * np.array(protocol.lengths[: len(codes)])
    slack = np.maximum(SLACK * planned, 1)
    return bool(((seconds <= planned + slack) & (room >= planned - slack)).all())
