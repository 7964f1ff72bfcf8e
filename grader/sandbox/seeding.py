"""Makes a worker's random numbers the same at each run, however a generator is made."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy.random

_entropy = random.Random(0)
_seed = random.Random.seed


def install() -> None:
    """Replace the system's entropy. NumPy and `secrets` draw theirs through `random`."""

    def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
        _seed(generator, _entropy.getrandbits(64) if a is None else a, version)

    os.urandom = vars(random)["_urandom"] = _entropy.randbytes  # type: ignore[assignment]
    random.Random.seed = seed  # type: ignore[assignment, method-assign]
    random.seed = vars(random)["_inst"].seed


def reset() -> None:
    _seed(_entropy, 1)
    random.seed(0)
    numpy.random.seed(0)  # noqa: NPY002 - the global generator is the one to fix


@contextmanager
def isolated() -> Iterator[None]:
    """Gives every student's check the same random numbers, and then restores the notebook's own state."""
    states = _entropy.getstate(), random.getstate(), numpy.random.get_state()  # noqa: NPY002
    reset()
    yield
    _entropy.setstate(states[0])
    random.setstate(states[1])
    numpy.random.set_state(states[2])  # noqa: NPY002
