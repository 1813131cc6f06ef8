"""One self-supervised infant as a plain PyTorch loop: the tests' oracle, and the benchmark's peer.

It shares only settings and random draws with the library.
"""

import math

import numpy as np
import torch
from torch import nn

from infantlib._batched.streams import generator
from infantlib.pacifier.infant import Infant


class PlainMouth:
    def __init__(self, text_gain: bool) -> None:
        self.text_gain, self.sucking = text_gain, False
        self.pressure = self.velocity = self.summed = self.gain = self.desired = self.target = self.rest = 0.0

    def step(self, desired: float, noise: list[float]) -> float:
        if desired != self.desired:
            self.desired, self.target, self.rest = desired, desired + 0.01 * noise[0], -0.01 + 0.01 * noise[1]
        if not self.sucking:
            self.gain = max((0.008 if self.text_gain else 0.014) + 0.003 * noise[2], 0)
        self.sucking = self.target > 0.05
        error = self.target - self.pressure
        self.summed = self.summed + error if self.sucking else 0
        urge = math.tanh(80 * abs(error)) if self.text_gain else math.tanh(80 * error) + 1
        force = min(max(urge * self.gain * 100 * self.summed, -15), 15)
        self.velocity += 0.1 * (force - 1.5 * math.sqrt(15) * self.velocity + 15 * (self.rest - self.pressure))
        self.pressure += 0.1 * self.velocity
        return self.pressure


def _network(inputs: int, hidden: int, draws: np.random.Generator) -> nn.Sequential:
    layers = [nn.Linear(inputs, hidden), nn.Linear(hidden, 1)]
    for layer in layers:
        for values in (layer.weight.data.T, layer.bias.data):
            values[:] = torch.tensor((2 * draws.random(values.shape) - 1) / math.sqrt(layer.in_features))
    return nn.Sequential(*layers, nn.Sigmoid())


def plain_session(infant: Infant, seed: int, identity: str, rate: float = 0.005) -> np.ndarray:
    """The command, pressure and sound at each step."""
    factors, reading, protocol = infant.factors, infant.reading, infant.protocol
    weights = generator(seed, identity, "ssl weights")
    motor, predictor = _network(factors.memory, factors.memory + 1, weights), _network(1, 10, weights)
    for layer in motor[:2]:
        nn.init.ones_(layer.weight)
    optimiser = torch.optim.Adam([*motor.parameters(), *predictor.parameters()], rate)
    memory = generator(seed, identity, "memory").random(factors.memory).tolist()
    noise = generator(seed, identity, "noise").random((protocol.steps, 3)).tolist()
    mouth_noise = generator(seed, identity, "mouth").standard_normal((protocol.steps, 3)).tolist()
    mouth, lingering, record = PlainMouth(reading.gain == "text"), reading.linger, []

    for step, condition in enumerate(phase.condition for phase in protocol.phases for _ in range(phase.steps)):
        slip, tone, mishearing = noise[step]
        intended = motor(torch.tensor(memory))
        command = intended + factors.motor_noise * (2 * slip - 1)
        pressure = mouth.step(command.item(), mouth_noise[step])

        def signal(name: str, value: float, command: torch.Tensor = command) -> torch.Tensor:
            return command if name == "command" else value + (command - command.detach()) * reading.through_mouth

        sensed = signal(reading.sound_from, min(pressure, 1))
        pressed, sound = sensed.item() > protocol.threshold, torch.zeros(1)
        if condition == "analog" and pressed:
            sound = sensed
        elif condition == "non-analog" and (pressed or lingering):
            sound, lingering = sound + tone, reading.linger if pressed else lingering - 1

        target = sound.item() if reading.predicts == "sound" else 0 if condition == "baseline" else pressure / 400
        habit = factors.strength * (math.sin(0.1 * step) + 1) / 2
        loss = (
            factors.novelty * (1 - (sound - memory[-1]) ** 2)
            + factors.prediction * (predictor(intended) - target) ** 2
            + factors.fatigue * (signal(reading.fatigue_on, pressure) - habit) ** 2
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        error = factors.sensory_noise * (2 * mishearing - 1 if reading.hearing == "noisy" else 1)
        memory = [*memory[1:], sound.item() + error]
        record.append((command.item(), pressure, sound.item()))
    return np.array(record)
