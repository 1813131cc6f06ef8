"""The model as boxes and arrows, after the paper's Figs. 2 and 3."""

from collections.abc import Mapping, Sequence

import pandas as pd

from infantlib.style import WIDTH, Chart, colour, subplots

_INK, _LOSS = "0.25", colour("adversarial")


def _diagram(boxes: Mapping[str, tuple[float, float]], arrows: Sequence[tuple[str, str, str]], height: float) -> Chart:
    """Boxes at places in inches, and labelled arrows between them. A box that ends in "loss" is coloured."""
    figure, axes = subplots(figsize=(WIDTH, height))
    axes.set(xlim=(0, WIDTH), ylim=(0, height))
    axes.axis("off")
    drawn = {}
    for name, (x, y) in boxes.items():
        frame = {
            "boxstyle": "round,pad=0.5",
            "facecolor": "0.97",
            "edgecolor": _LOSS if name.endswith("loss") else _INK,
        }
        drawn[name] = axes.text(x, y, name, ha="center", va="center", bbox=frame).get_bbox_patch()
    for start, end, carries in arrows:
        shade = _LOSS if end.endswith("loss") else _INK
        line = {"arrowstyle": "-|>", "color": shade, "patchA": drawn[start], "patchB": drawn[end]}
        axes.annotate("", boxes[end], boxes[start], arrowprops=line)
        (x0, y0), (x1, y1) = boxes[start], boxes[end]
        offset, side = ((0, 8), "center") if y0 == y1 else ((6, 0), "left")
        place = {"xytext": offset, "textcoords": "offset points", "ha": side, "va": "center"}
        axes.annotate(carries, ((x0 + x1) / 2, (y0 + y1) / 2), fontsize="small", style="italic", **place)
    return Chart(figure, pd.DataFrame(arrows, columns=["from", "to", "carries"]).replace("\n", " ", regex=True))


def mouth_diagram() -> Chart:
    """Fig. 3."""
    learner, controller, spring, pacifier = "Learner", "Integral\ncontroller", "Damped\nspring", "Pacifier"
    sense = "Command minus pressure"
    boxes = {learner: (0.6, 0.5), sense: (3.1, 0.5), controller: (1.6, 1.9), spring: (4.6, 1.9), pacifier: (7.2, 1.9)}
    boxes["Ear"] = (7.2, 0.5)
    arrows = [
        (learner, sense, "command             "),
        (sense, controller, "error"),
        (controller, spring, "force"),
        (spring, sense, " pressure"),
        (spring, pacifier, "pressure"),
        (pacifier, "Ear", "pitch"),
    ]
    return _diagram(boxes, arrows, 2.4)


def learner_diagram() -> Chart:
    """Fig. 2."""
    memory, motor, body, sound = "Memory\nof sounds", "Motor\nnetwork", "Mouth and\npacifier", "Sound"
    novelty, prediction, fatigue = "Novelty loss", "Prediction loss", "Fatigue loss"
    boxes = {memory: (0.7, 1.9), motor: (2.7, 1.9), body: (5.3, 1.9), sound: (7.4, 1.9)}
    boxes |= {"Predictor": (2.7, 0.5), prediction: (7.1, 0.5), "Habit": (2.0, 3.2), fatigue: (4.0, 3.2)}
    boxes |= {novelty: (7.2, 3.2), "Newest\nmemory": (5.6, 3.2)}
    arrows = [
        (memory, motor, ""),
        (motor, body, "+ motor noise"),
        (body, sound, ""),
        (motor, "Predictor", "intended pressure"),
        ("Predictor", prediction, "predicted sound"),
        (sound, prediction, ""),
        (motor, fatigue, "command"),
        ("Habit", fatigue, ""),
        (sound, novelty, ""),
        ("Newest\nmemory", novelty, ""),
    ]
    return _diagram(boxes, arrows, 3.6)
