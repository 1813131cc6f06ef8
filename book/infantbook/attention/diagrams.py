"""Diagrams of the programme, the world model, the curiosity loop and the causal story."""

from matplotlib.figure import Figure

from infantbook.diagram import Box, flow


def programme() -> Figure:
    """After Fig. 1."""
    boxes = {
        "Learners that differ\nin one hidden way": (0.12, 0.5, "ours"),
        "The same\nsocial room": (0.46, 0.5, "periodic"),
        "Where they look:\neasy to see, and early": (0.86, 0.82, "animate"),
        "What they can predict:\nhard to test, and late": (0.86, 0.18, "disagreement"),
    }
    return flow(boxes, [(0, 1, "grow up in"), (1, 2, ""), (1, 3, ""), (2, 3, "foretells?")], 1.9)


def world_model() -> Figure:
    """After Fig. 2a."""
    boxes: dict[str, Box] = {"The last few steps,\nand the turns to come": (0.11, 0.5, "random")}
    for y, name in zip((0.88, 0.63, 0.37, 0.12), ("static", "periodic", "noise", "animate"), strict=True):
        boxes[f"LSTM and head: {name} group"] = (0.5, y, name)
    boxes["Each group's next\npositions and visibility"] = (0.89, 0.5, "random")
    return flow(boxes, [arrow for group in range(1, 5) for arrow in ((0, group, ""), (group, 5, ""))], 2.3)


def curiosity_loop() -> Figure:
    """After Fig. 2b."""
    boxes = {
        "Room": (0.08, 0.82, "periodic"),
        "New model": (0.46, 0.82, "gamma-progress"),
        "Old model": (0.87, 0.82, "delta-progress"),
        "Reward:\nL(old) − L(new)": (0.46, 0.18, "disagreement"),
        "Controller": (0.08, 0.18, "random"),
    }
    arrows = [(0, 1, "what was seen"), (1, 2, "slow average of weights"), (1, 3, "L(new)"), (2, 3, "L(old)      ")]
    return flow(boxes, [*arrows, (3, 4, "Q-learning"), (4, 0, "turns")], 2.1)


def causal_story(first: str, second: str) -> Figure:
    """After Fig. 4b, with a computed figure on each arrow."""
    boxes = {
        "Curiosity signal\n(hidden)": (0.09, 0.35, "ours"),
        "Attention\n(seen early)": (0.5, 0.35, "animate"),
        "Performance\n(seen late)": (0.91, 0.35, "disagreement"),
    }
    return flow(boxes, [(0, 1, first), (1, 2, second)], 1.2)
