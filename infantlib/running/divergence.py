"""Finding the runs that stopped being finite, and the step at which each did.

A simulator that returns summaries in place of whole runs can name the step itself, in an integer variable
``diverged_at`` along ``agent`` that is -1 for a sound run.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import xarray as xr

_AGENTS_NAMED = 5


class DivergedError(ArithmeticError):
    """Some runs stopped being finite. ``runs`` holds all of them, for inspection."""

    def __init__(self, message: str, runs: xr.Dataset | None = None) -> None:
        super().__init__(message)
        self.runs = runs


def check_finite(runs: xr.Dataset, labels: Sequence[str]) -> None:
    """Raise if any run holds NaN or infinity."""
    # In falling order, so that each agent is left with its earliest fault.
    began = {agent: where for _, agent, where in sorted(_faults(runs), reverse=True)}
    if not began:
        return
    reports = []
    for agent in sorted(began)[:_AGENTS_NAMED]:
        who = ", ".join(f"{label} {runs[label].values[agent]}" for label in [*labels, "replicate"])
        reports.append(f"agent {agent} ({who}) {began[agent]}")
    if len(began) > _AGENTS_NAMED:
        reports.append(f"and {len(began) - _AGENTS_NAMED} more")
    raise DivergedError(f"{len(began)} of {runs.sizes['agent']} runs are not finite: {'; '.join(reports)}.", runs)


def _faults(runs: xr.Dataset) -> Iterator[tuple[float, int, str]]:
    """For each variable of each broken run: how far through it the fault lies, the agent, and the place in words."""
    if "diverged_at" in runs:
        steps = runs["diverged_at"].values
        yield from ((-1, agent, f"at step {steps[agent]}") for agent in np.flatnonzero(steps >= 0).tolist())
    for name, variable in runs.data_vars.items():
        if variable.dtype.kind != "f" or "agent" not in variable.dims:
            continue
        variable = variable.transpose("agent", ...)
        finite = np.isfinite(variable.values)
        for agent in np.flatnonzero(~finite.all(tuple(range(1, finite.ndim)))).tolist():
            if variable.ndim == 1:
                yield 1, agent, f"in {name}"
                continue
            # Time varies fastest, since a later dimension may count passes through it.
            first = int(np.argmin(finite[agent].ravel("F")))
            indices = np.unravel_index(first, variable.shape[1:], "F")
            place = ", ".join(f"{d} {variable[d].values[i]}" for d, i in zip(variable.dims[1:], indices, strict=True))
            yield first / finite[agent].size, agent, f"in {name} at {place}"
