"""Write the three point sets as CSV files: python -m data.make_points"""

import numpy as np
from numpy.typing import NDArray

from course.datasets import MAIN_OFFSET, OVERLAPPING_OFFSET, draw_clouds
from data.drawing import FOLDER

# Few seeds show everything that the chapter points out. tests/data/test_points.py lists what that is.
SEED = 35672
SIZE = 80
# With this seed the midpoint rule scores 96.5%, as it does on the original exercise's data.
EXERCISE_SEED = 11
EXERCISE_MOMENTS = (
    ([-0.1938, 0.9319], [[2.1641, 1.0957], [1.0957, 1.0313]]),
    ([1.0688, -0.9237], [[2.8631, 1.9483], [1.9483, 2.0557]]),
)


def exercise_classes(seed: int = EXERCISE_SEED) -> tuple[NDArray, NDArray]:
    """Gaussian draws, whitened and recoloured so that their sample moments are exact."""
    rng = np.random.default_rng(seed)
    classes = []
    for mean, covariance in EXERCISE_MOMENTS:
        draws = rng.standard_normal((100, 2))
        draws -= draws.mean(axis=0)
        white = np.linalg.solve(np.linalg.cholesky(np.cov(draws.T)), draws.T)
        classes.append((np.linalg.cholesky(covariance) @ white).T + mean)
    return classes[0], classes[1]


def generate() -> dict[str, tuple[NDArray, NDArray]]:
    return {
        "main_set": draw_clouds(SIZE, SEED, MAIN_OFFSET),
        "overlapping_set": draw_clouds(SIZE, SEED, OVERLAPPING_OFFSET),
        "exercise_set": exercise_classes(),
    }


if __name__ == "__main__":
    for name, (first, second) in generate().items():
        table = np.column_stack([np.vstack([first, second]), np.repeat([1, 2], [len(first), len(second)])])
        np.savetxt(FOLDER / f"{name}.csv", table, fmt="%.12f,%.12f,%d", header="x1,x2,class", comments="")
