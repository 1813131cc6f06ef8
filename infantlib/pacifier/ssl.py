"""The self-supervised learner: one step of gradient descent on its own loss after every action."""

import numpy as np
from scipy.special import expit

from infantlib._batched.layout import Layout, linear_layers
from infantlib._batched.optimiser import Adam
from infantlib.pacifier.infant import Infant, Learner, Outcome
from infantlib.pacifier.motives import Motives
from infantlib.running.chunks import Chunk
from infantlib.settings import setting

PREDICTOR_UNITS = 10  # from the paper


class SSL(Learner):
    """Settings of the self-supervised learner. It always runs on the CPU."""

    per_agent = ("rate",)

    rate: float = setting(0.005, "Adam's learning rate.", "released", gt=0)

    def start(self, chunk: Chunk[Infant]) -> SelfSupervisedMinds:
        return SelfSupervisedMinds(chunk, chunk.each(lambda infant: infant.learner.rate, float))  # type: ignore[attr-defined]

    def batch_size(self) -> int:
        return 750


class _Network:
    """Two linear layers and a sigmoid, on views of a population's weights and of their gradient."""

    def __init__(self, weights: list[np.ndarray], gradient: list[np.ndarray]) -> None:
        self.first, self.first_bias, self.second, self.second_bias = self._arrays(weights)
        self._gradient = self._arrays(gradient)

    @staticmethod
    def _arrays(matrices: list[np.ndarray]) -> list[np.ndarray]:
        first, first_bias, second, second_bias = matrices
        return [first, first_bias[:, 0], second[:, :, 0], second_bias[:, 0, 0]]

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        self._inputs = inputs
        self._hidden = np.einsum("ai,aih->ah", inputs, self.first) + self.first_bias
        self._output = expit(np.einsum("ah,ah->a", self._hidden, self.second) + self.second_bias)
        return self._output

    def backward(self, slope: np.ndarray) -> np.ndarray:
        """Fill in the gradient from the loss's slope at the output. Returns its slope at the hidden layer."""
        first, first_bias, second, second_bias = self._gradient
        second_bias[:] = slope * self._output * (1.0 - self._output)
        np.multiply(self._hidden, second_bias[:, None], out=second)
        np.multiply(self.second, second_bias[:, None], out=first_bias)
        np.einsum("ai,ah->aih", self._inputs, first_bias, out=first)
        return first_bias


class SelfSupervisedMinds:
    """A motor network from remembered sounds to an intended pressure, and a predictor from that to the sound.

    The networks' gradients are written out, because at this size autograd's bookkeeping would be most of the cost.
    """

    def __init__(self, chunk: Chunk[Infant], rate: float | np.ndarray) -> None:
        memory = chunk.settings[0].factors.memory
        layout = Layout(linear_layers(memory, memory + 1, 1) + linear_layers(1, PREDICTOR_UNITS, 1))
        weights = layout.drawn(chunk.streams("ssl weights"))
        self._gradient = np.zeros_like(weights)
        matrices, gradients = layout.views(weights), layout.views(self._gradient)
        self.motor, self.predictor = _Network(matrices[:4], gradients[:4]), _Network(matrices[4:], gradients[4:])
        self.motor.first[:] = self.motor.second[:] = 1  # as in the released program
        self._adam = Adam(weights, rate)
        self._motives = Motives(chunk, with_prediction=True)

    def act(self, memory: np.ndarray) -> np.ndarray:
        intended = self.motor.forward(memory)
        self._predicted = self.predictor.forward(intended[:, None])
        return intended

    def learn(self, outcome: Outcome) -> None:
        """Descend the weighted sum of the motives."""
        slopes = self._motives.slopes(outcome, lambda: self._predicted)
        at_hidden = self.predictor.backward(slopes["guess"])
        through_predictor = np.einsum("ah,ah->a", at_hidden, self.predictor.first[:, 0])
        self.motor.backward(through_predictor + slopes["command"])
        self._adam.step(self._gradient)
