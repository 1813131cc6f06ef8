"""From the attention chapter's plain observer to the library's layout of weights."""

from typing import Any

import torch

from infantlib.attention.looks import QUADRANTS
from infantlib.attention.mind import Mind


@torch.no_grad()
def copy_weights(plain: Any, mind: Mind, observer: int = 0) -> None:
    """Give one γ-Progress observer in the library's ``mind`` the new and old world models of a plain one."""
    rows = slice(QUADRANTS * observer, QUADRANTS * (observer + 1))
    for model, weights in ((plain.new, mind.model.weights), (plain.old, vars(mind.states[0])["old"])):
        for group, *matrices in zip(model.groups, *mind.model.network.matrices(weights[rows]), strict=True):
            lstm, hidden, output = group.lstm, group.head[0], group.head[-1]
            parts = (
                [(lstm.bias_ih_l0 + lstm.bias_hh_l0)[None], lstm.weight_ih_l0.T, lstm.weight_hh_l0.T],
                [hidden.bias[None], hidden.weight.T],
                [output.weight],
                [output.bias[None]],
            )
            for matrix, own in zip(matrices, parts, strict=True):
                matrix.copy_(torch.cat(own))
