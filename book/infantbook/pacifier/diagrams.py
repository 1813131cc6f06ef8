"""The model as boxes and arrows, after the paper's Figs. 2 and 3."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from infantbook.diagram import Box, flow

_MIND, _WORLD, _LOSS = "ours", "baseline", "adversarial"  # whose colours the boxes take


def _named_flow(boxes: Mapping[str, Box], arrows: Sequence[tuple[str, str, str]], height: float) -> Figure:
    place = list(boxes).index
    return flow(boxes, [(place(start), place(end), text) for start, end, text in arrows], height)


def mouth_diagram() -> Figure:
    """Fig. 3."""
    controller, spring, compare = "Integral\ncontroller", "Damped\nspring", "Command\nminus pressure"
    boxes = {
        "Learner": (0.1, 0.75, _MIND),
        compare: (0.48, 0.75, _WORLD),
        controller: (0.87, 0.75, _WORLD),
        spring: (0.87, 0.2, _WORLD),
        "Pressure": (0.48, 0.2, _WORLD),
        "Pacifier": (0.1, 0.2, _WORLD),
    }
    arrows = [
        ("Learner", compare, "command"),
        (compare, controller, "error"),
        (controller, spring, "force"),
        (spring, "Pressure", "position"),
        ("Pressure", compare, ""),
        ("Pressure", "Pacifier", ""),
        ("Pacifier", "Learner", "pitch"),
    ]
    return _named_flow(boxes, arrows, 2.2)


def learner_diagram() -> Figure:
    """Fig. 2."""
    memory, motor, body, newest = "Memory\nof sounds", "Motor\nnetwork", "Mouth and\npacifier", "Newest\nmemory"
    boxes = {
        "Habit": (0.08, 0.9, _MIND),
        "Fatigue loss": (0.33, 0.9, _LOSS),
        newest: (0.65, 0.9, _MIND),
        "Novelty loss": (0.9, 0.9, _LOSS),
        memory: (0.08, 0.5, _MIND),
        motor: (0.33, 0.5, _MIND),
        body: (0.65, 0.5, _WORLD),
        "Sound": (0.9, 0.5, _WORLD),
        "Predictor": (0.33, 0.1, _MIND),
        "Prediction loss": (0.9, 0.1, _LOSS),
    }
    arrows = [
        (memory, motor, ""),
        (motor, body, "+ motor noise"),
        (body, "Sound", ""),
        (motor, "Predictor", "intended pressure"),
        ("Predictor", "Prediction loss", "predicted sound"),
        ("Sound", "Prediction loss", ""),
        (motor, "Fatigue loss", "command"),
        ("Habit", "Fatigue loss", ""),
        ("Sound", "Novelty loss", ""),
        (newest, "Novelty loss", ""),
    ]
    return _named_flow(boxes, arrows, 3.2)
