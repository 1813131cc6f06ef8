"""Batched simulations of how infants learn to explore."""

from importlib.metadata import version

import gymnasium

from infantlib.running import fingerprint as _fingerprint  # noqa: F401  (reads the source as it is at import)

__version__ = version("infantlib")

gymnasium.register("infantlib/Pacifier-v0", entry_point="infantlib.pacifier.environment:PacifierEnv")
gymnasium.register("infantlib/Room-v0", entry_point="infantlib.attention.environment:RoomEnv")
