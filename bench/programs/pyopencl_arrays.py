"""pyopencl's arrays: a Monte Carlo price of an option, in which each operator makes a buffer."""

import hashlib

import numpy as np  # type: ignore[import-not-found]
import pyopencl as cl  # type: ignore[import-not-found]
from pyopencl import array, clmath, clrandom

PATHS, DAYS = 250_000, 250

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
generator = clrandom.PhiloxGenerator(queue.context, seed=1)
price = array.zeros(queue, PATHS, np.float32) + 100
digest = hashlib.sha256()
for _ in range(DAYS):
    noise = generator.normal(queue, PATHS, np.float32)
    price = price * clmath.exp(noise * np.float32(0.0126) + np.float32(0.0001))
    digest.update(array.sum(array.maximum(price - 105, np.float32(0))).get())
digest.update(price.get())
print(digest.hexdigest())
