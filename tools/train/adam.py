"""Adam, for arrays that are changed in place."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Adam:
    def __init__(self, values: Floats) -> None:
        self.values = values
        self.mean = np.zeros_like(values)
        self.square = np.zeros_like(values)
        self.steps = 0

    def step(self, gradient: Floats, rate: float) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.001 * (gradient * gradient - self.square)
        correction = (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        self.values -= rate * correction * self.mean / (np.sqrt(self.square) + 1e-9)
