"""Saying what a variable's codes mean, in the attributes that the CF conventions define."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def flags(meanings: Mapping[int, str]) -> dict[str, Any]:
    """The attributes of an ``int8`` variable. Each meaning is one word."""
    return {"flag_values": np.array(list(meanings), np.int8), "flag_meanings": " ".join(meanings.values())}
