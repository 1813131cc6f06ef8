"""One γ-Progress observer's world model in ordinary PyTorch: the oracle in tests, and the peer in the benchmark."""

import copy

import gymnasium as gym
import numpy as np
import torch
from torch import nn

from infantlib.attention.room import OFFSET_DEGREES, TURNS


def features(observation, previous, heading, action):
    """``(4, 21)``: what each quadrant's network reads at one step."""
    positions, before = observation[:16].reshape(4, 2, 2), previous[:16].reshape(4, 2, 2)
    visible, objects = observation[16:24].reshape(4, 2), observation[24:48].reshape(4, 3, 2)
    both = visible * previous[16:24].reshape(4, 2)
    to_objects = (objects - positions[:, :1]) * visible[:, :1, None] * objects.any(-1, keepdims=True)
    bearing = np.radians(OFFSET_DEGREES[heading])
    velocity = 5 * (positions - before) * both[..., None]
    parts = [positions, visible, velocity, both, to_objects, np.cos(bearing), np.sin(bearing)]
    return np.hstack([part.reshape(4, -1) for part in [*parts, np.full(4, TURNS[action] / 8)]], dtype=np.float32)


class GroupModel(nn.Module):
    def __init__(self, scored):
        super().__init__()
        self.scored = torch.tensor([*scored, 0.0][:2])
        self.lstm = nn.LSTM(21, 24, batch_first=True)
        self.lstm.bias_hh_l0.requires_grad_(False).zero_()  # one bias is enough
        self.head = nn.Sequential(nn.Linear(24 + 4, 128), nn.ReLU(), nn.Linear(128, 3 * 4 * 2))

    def predict(self, windows):
        """``(windows, 10, 21)`` to positions ``(windows, 4, 2, 2)`` and logits ``(windows, 4, 2)``."""
        states, _ = self.lstm(windows[:, :6])
        output = self.head(torch.cat([states[:, -1], windows[:, 6:, 20]], 1)).view(-1, 3, 4, 2)
        return windows[:, 5, :4].view(-1, 1, 2, 2) + 0.25 * output[:, :2].permute(0, 2, 3, 1), output[:, 2]

    def forward(self, windows):
        """Each window's loss."""
        positions, logits = self.predict(windows)
        visible = windows[:, 6:, 4:6]
        distance = ((positions - windows[:, 6:, :4].view(-1, 4, 2, 2)).square().sum(-1) + 1e-10).sqrt()
        flags = nn.functional.binary_cross_entropy_with_logits(logits, visible, reduction="none")
        return ((distance * visible + 0.001 * flags) * windows[:, 5:6, 4:6] * self.scored).sum(2).mean(1)


class PlainWorldModel(nn.Module):
    def __init__(self, room):
        super().__init__()
        self.groups = nn.ModuleList(GroupModel(behaviour.scored) for behaviour in room.behaviours)

    def forward(self, windows):
        """The summed loss of ``(windows, 10, 4, 21)``. Each network runs only on the windows that show its group."""
        total = torch.zeros((), requires_grad=True)
        for quadrant, shown in enumerate(windows[:, 5, :, 4:6].any(-1).T):
            if shown.any():
                total = total + self.groups[quadrant](windows[shown, :, quadrant]).sum()
        return total


class PlainGammaProgress(gym.Wrapper):
    """Rewards each step of a ``RoomEnv`` with standardised γ-Progress."""

    def __init__(self, env):
        super().__init__(env)
        self.new = PlainWorldModel(env.room)
        self.old = copy.deepcopy(self.new)
        trained = [weight for weight in self.new.parameters() if weight.requires_grad]
        for weight in trained:
            weight.grad = torch.zeros_like(weight)
        self.optimiser = torch.optim.Adam(trained, 2e-3)
        self.history, self.rewards = torch.zeros(9 + env.steps, 4, 21), np.zeros(env.steps)
        self.previous, self.now, self.updates = np.zeros(50, np.float32), 0, 0

    def step(self, action):
        observation, _, terminated, truncated, info = self.env.step(action)
        heading = self.env.heads.now.item()
        self.history[9 + self.now] = torch.from_numpy(features(observation, self.previous, heading, action))
        with torch.no_grad():
            window = self.history[None, self.now : self.now + 10]
            self.rewards[self.now] = self.old(window) - self.new(window)
        self.previous, self.now = observation, self.now + 1
        if self.now > 400 and self.now % 8 == 0:
            self.learn(self.draw_ends())
        lately = self.rewards[max(0, self.now - 3000) : self.now]
        return observation, (lately[-1] - lately.mean()) / (lately.std() + 1e-12), terminated, truncated, info

    def draw_ends(self):
        return torch.randint(9, self.now, (48,))

    def learn(self, ends):
        self.optimiser.zero_grad(set_to_none=False)
        (self.new(self.history[ends[:, None] + torch.arange(10)]) / 48).backward()
        self.optimiser.step()
        self.updates += 1
        with torch.no_grad():
            for old, new in zip(self.old.parameters(), self.new.parameters(), strict=True):
                old.lerp_(new, 1 if self.updates == 10 else 1 - 0.998)
