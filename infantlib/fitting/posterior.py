"""Neural posterior estimation: a network learns, from simulated infants, which factors could have made some features.

Factors are learned as normal scores of their priors, so the posterior of one that the data cannot tell is a standard
normal, and no draw falls outside a prior.
"""

import hashlib
import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
import xarray as xr
import zuko
from scipy import special
from torch import Tensor, nn

from infantlib._batched.streams import generator
from infantlib.fitting.features import FEATURES
from infantlib.running import cache
from infantlib.running.fingerprint import fingerprint
from infantlib.running.progress import progress
from infantlib.running.threads import one_thread

# Ours, chosen on seeds from 1000 up.
UNITS, COMPONENTS = 48, 4
EPOCHS, BATCH, RATE, WEIGHT_DECAY = 22, 128, 5e-3, 0.2
_VARIANCE, _CHANGES = FEATURES.index("variance"), slice(FEATURES.index("change_1"), None)


class Estimator(nn.Module):
    """One small network reads every bin, and knows which bin it is. Its pooled readings set a mixture of normals."""

    centre: Tensor
    scale: Tensor

    def __init__(self, bins: int, factors: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(len(FEATURES)))
        self.register_buffer("scale", torch.ones(len(FEATURES)))
        self.reader = nn.Linear(2 * len(FEATURES), UNITS)
        self.places = nn.Parameter(torch.zeros(2, bins, UNITS))
        self.deeper = nn.Sequential(nn.ReLU(), nn.Linear(UNITS, UNITS), nn.ReLU())
        self.mixture = zuko.mixtures.GMM(
            factors, 2 * UNITS + 1, COMPONENTS, hidden_features=(128, 128), activation=nn.SiLU
        )

    def forward(self, inputs: Tensor, order: Tensor) -> torch.distributions.Distribution:
        """``inputs`` is ``(infants, bins, FEATURES)``, and NaN in a bin that was not recorded."""
        present = inputs[..., :1].isfinite().float()
        count = present.sum(1, keepdim=True).clamp(min=1)
        inputs = ((inputs - self.centre) / self.scale).nan_to_num()
        own_mean = inputs.sum(1, keepdim=True) / count
        both = torch.cat([inputs, 2 * (inputs - own_mean)], -1)
        read = self.deeper(self.reader(both) + self.places[order]) * present
        return self.mixture(torch.cat([read.sum(1) / count[:, 0], read.amax(1), present.mean(1)], -1))

    def shares(self, features: np.ndarray, order: np.ndarray, draws: int, rng: np.random.Generator) -> np.ndarray:
        """Posterior draws, ``(infants, draws, factors)``, each as the share of its prior that lies below it."""
        with one_thread(with_torch=True), _seeded(rng), torch.no_grad():
            scores = self(_inputs(features), torch.tensor(order)).sample(torch.Size([draws]))
        return special.ndtr(scores.transpose(0, 1).double().numpy())


@contextmanager
def _seeded(rng: np.random.Generator) -> Iterator[None]:
    """zuko draws from PyTorch's global generator, which is the user's and is given back as it was."""
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        yield


def _inputs(features: np.ndarray) -> Tensor:
    inputs = torch.tensor(features, dtype=torch.float32)
    inputs[..., _CHANGES] = (inputs[..., _CHANGES] / inputs[..., _VARIANCE, None]).log()
    inputs[..., _VARIANCE] = inputs[..., _VARIANCE].log()
    return inputs


def _with_gaps(inputs: Tensor) -> Tensor:
    """Some infants lose a stretch of up to half their session, some lose its end, and some lose scattered bins."""
    infants, bins, _ = inputs.shape
    kind, length, start = torch.rand(3, infants, 1)
    place, length = (torch.arange(bins) + 0.5) / bins, length / 2
    start = torch.where(kind < 0.12, 1 - length, start * (1 - length))
    lost = (kind < 0.3) & (start <= place) & (place < start + length)
    lost |= (kind > 0.85) & (torch.rand(infants, bins) < length)
    return inputs.masked_fill(lost[..., None], torch.nan)


def _train(network: Estimator, inputs: Tensor, order: Tensor, scores: Tensor) -> None:
    network.centre[:], network.scale[:] = inputs.mean((0, 1)), inputs.std((0, 1)) + 1e-6
    size = min(BATCH, len(inputs) // 12)  # so that few examples still give enough updates
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, RATE, EPOCHS * math.ceil(len(inputs) / size), pct_start=0.1
    )
    with progress("learning", EPOCHS * len(inputs)) as advance:
        for _ in range(EPOCHS):
            for batch in torch.randperm(len(inputs)).split(size):
                loss = -network(_with_gaps(inputs[batch]), order[batch]).log_prob(scores[batch]).mean()
                optimiser.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), 2.0)
                optimiser.step()
                schedule.step()
                advance(len(batch))


def trained(features: np.ndarray, order: np.ndarray, shares: np.ndarray, seed: int) -> Estimator:
    """A network that has learned these examples. Like a simulation, it is cached under all that decides it."""
    digest = hashlib.sha256(f"{seed} {features.shape} {fingerprint(frozenset({__name__}))}".encode())
    for array in (features, order, shares):
        digest.update(array.tobytes())
    with one_thread(with_torch=True), _seeded(generator(seed, "fit", "learning")):
        network = Estimator(features.shape[1], shares.shape[1])
        if (stored := cache.read(digest.hexdigest())) is not None:
            nn.utils.vector_to_parameters(
                torch.tensor(stored["weights"].values), network.state_dict(keep_vars=True).values()
            )
            return network
        _train(network, _inputs(features), torch.tensor(order), torch.tensor(special.ndtri(shares)).float())
    weights = nn.utils.parameters_to_vector(network.state_dict().values()).numpy()
    cache.write(digest.hexdigest(), xr.Dataset({"weights": ("weight", weights)}))
    return network
