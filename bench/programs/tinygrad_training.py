"""tinygrad trains a network of two layers on data of the shape of MNIST's.

tinygrad generates its kernels in Python on every run. With a larger network, or with its own random
numbers, that would take most of the time and hide the cost of a check."""

import hashlib

import numpy as np  # type: ignore[import-not-found]
from tinygrad import Context, Tensor, TinyJit, nn  # type: ignore[import-not-found]

STEPS, BATCH = 1000, 64

random = np.random.default_rng(1)


def noise(*shape: int) -> Tensor:
    return Tensor(random.standard_normal(shape, np.float32) / 30).realize()


def step() -> Tensor:
    optimizer.zero_grad()
    loss = ((images @ hidden).relu() @ output - wanted).square().mean().backward()
    return loss.realize(*optimizer.schedule_step())


images, wanted = noise(BATCH, 784), noise(BATCH, 10)
hidden, output = noise(784, 128), noise(128, 10)
optimizer = nn.optim.SGD([hidden, output], lr=0.1)
with Context(TRAINING=1):
    jitted = TinyJit(step)
    losses = [jitted().item() for _ in range(STEPS)]
assert losses[-1] < losses[0], "the network has not learnt"
print(hashlib.sha256(repr(losses).encode() + hidden.data().tobytes()).hexdigest())
