"""Whether the model could have made a recording at all. A network gives estimates for anything, so this comes first.

An infant is set beside the simulated ones, with its own gaps cut out of them too. It must lie within their range on
each of a few plain features, and near some of them on all at once.
"""

import numpy as np
from scipy.spatial import KDTree

from infantlib.fitting.features import FEATURES, bin_conditions
from infantlib.pacifier.protocol import PSI_PER_MODEL_UNIT, Protocol

_KINDS = ("level", "variation", "roughness", "rhythm", "skew")
TOGETHER = "all features together"
CHECKS = (
    *(f"{kind} {when}" for when in ("in silence", "with sound") for kind in _KINDS),
    "response to the first sound",
    TOGETHER,
    "share recorded",
)
TAIL = 0.001
"""The share of the model's own infants that lies beyond each end of a feature's range."""
FAR = 0.01
"""The share of them that is too far from the others on all features together."""
NEIGHBOURS, LEAST_RECORDED = 5, 0.5


def _plain(features: np.ndarray, conditions: np.ndarray) -> np.ndarray:
    """From the bins that were recorded to the single features of ``CHECKS``. One that lacks its phases is NaN."""
    columns = np.full((len(features), 2 * len(_KINDS) + 1), np.nan)
    for start, own in ((0, conditions == 0), (len(_KINDS), conditions > 0)):
        if own.any():
            of = dict(zip(FEATURES, np.moveaxis(features[:, own], -1, 0), strict=True))
            # A cycle of 0.4 to 0.7 s changes pressure more in half its length than in the whole.
            dips = [(of[f"change_{lag}"] - of[f"change_{2 * lag}"]) / of["variance"] for lag in (2, 3)]
            columns[:, start : start + len(_KINDS)] = np.column_stack(
                [
                    PSI_PER_MODEL_UNIT * of["mean"].mean(axis=1),
                    PSI_PER_MODEL_UNIT * np.sqrt(of["variance"]).mean(axis=1),
                    (of["change_1"] / of["variance"]).mean(axis=1),
                    np.mean(dips, axis=2).max(axis=0),
                    of["skew"].mean(axis=1),
                ]
            )
    if (first := np.argmax(conditions > 0)) > 0:
        means = features[..., FEATURES.index("mean")]
        columns[:, -1] = PSI_PER_MODEL_UNIT * (means[:, first] - means[:, first - 1])
    return columns


def compared(recorded: np.ndarray, simulated: np.ndarray, protocol: Protocol) -> np.ndarray:
    """``(infants, CHECKS, 4)``: each value, the lowest and highest that are plausible, and its gap from neighbours.

    Both arguments are :func:`~.features.features` on this protocol, in its order.
    """
    table = np.full((len(recorded), len(CHECKS), 4), np.nan)
    masks, mask_of = np.unique(~np.isnan(recorded[..., 0]), axis=0, return_inverse=True)
    for number, present in enumerate(masks):
        own = np.flatnonzero(mask_of == number)
        table[own, -1, :3] = present.mean(), LEAST_RECORDED, 1
        if present.mean() < LEAST_RECORDED:
            continue
        values, model = (
            _plain(each[:, present], bin_conditions(protocol)[present]) for each in (recorded[own], simulated)
        )
        table[own, :-2, 0], table[own, :-2, 1:3] = values, np.quantile(model, [TAIL, 1 - TAIL], axis=0).T
        varied = model.std(axis=0) > 0
        values, model = (each[:, varied] / model[:, varied].std(axis=0) for each in (values, model))
        tree = KDTree(model)
        usual = tree.query(model[:: len(model) // 1000 + 1], NEIGHBOURS + 1)[0][:, 1:].mean(axis=1)
        distances, nearest = tree.query(values, NEIGHBOURS)
        table[own[:, None], np.flatnonzero(varied), 3] = np.abs(values - model[nearest].mean(axis=1))
        table[own, -2, 0] = distances.mean(axis=1)
        table[own, -2, 1:3] = 0, np.quantile(usual, 1 - FAR)
    return table


def outside(table: np.ndarray) -> np.ndarray:
    """Which of :func:`compared`'s values give an infant away. If only all together do, the oddest is marked too."""
    odd = (table[..., 0] < table[..., 1]) | (table[..., 0] > table[..., 2])
    jointly = np.flatnonzero(odd[:, CHECKS.index(TOGETHER)] & (odd.sum(axis=1) == 1))
    odd[jointly, np.nan_to_num(table[jointly, :, 3]).argmax(axis=1)] = True
    return odd


def reasons(table: np.ndarray) -> np.ndarray:
    """For each infant, what :func:`outside` found, in words."""
    value, lowest, highest, _ = np.moveaxis(table, -1, 0)
    hows = np.select([value < lowest, value > highest], ["is too low", "is too high"], "does not go with the rest")
    named = outside(table) & (np.array(CHECKS) != TOGETHER)
    return np.array(
        ["; ".join(f"{CHECKS[i]} {how[i]}" for i in np.flatnonzero(own)) for how, own in zip(hows, named, strict=True)],
        object,
    )
