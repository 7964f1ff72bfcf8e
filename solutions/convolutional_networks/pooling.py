"""Max pooling, forwards and backwards."""

import numpy as np

from course.convolutional_networks import stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise

LIBRARIES = (
    "skimage.measure.block_reduce",
    "scipy.ndimage.m??imum*",
    "scipy.ndimage.extrema",
    "scipy.ndimage.grey_*",
    "scipy.ndimage.*_filter",
    "scipy.sparse",
    "torch",
)
MAP = np.array([[[[1.0, 5.0, 2.0, 4.0], [3.0, 0.0, 4.0, 1.0]]]])


def _distinct(rng: np.random.Generator, *shape: int) -> np.ndarray:
    count = int(np.prod(shape))
    return (rng.permutation(count).reshape(shape) - count // 3) / 2


@exercise(
    points=2,
    example=(MAP, 2),
    cases={
        "one map": lambda rng: (_distinct(rng, 1, 1, 4, 4), 2),
        "several pictures and maps": lambda rng: (_distinct(rng, 2, 3, 4, 8), 2),
        "larger blocks": lambda rng: (_distinct(rng, 1, 2, 12, 6), 3),
        "all negative": lambda rng: (_distinct(rng, 2, 1, 4, 8) - 40, 4),
    },
    hints=(
        "Loop over the places *within* a block, of which there are few, and treat all blocks at once.",
        "`x[:, :, p::size, q::size]` holds the entry at place (p, q) of every block.",
        "Make a list of those slices for all p and q. `np.max(slices, axis=0)` keeps the largest.",
    ),
    forbid=LIBRARIES,
    library=stand_ins.max_pool,
)
def max_pool(x: np.ndarray, size: int) -> np.ndarray:
    """Return the largest entry of each size × size block of x (N, C, H, W).

    The blocks do not overlap, and H and W are multiples of `size`. The result has the shape
    (N, C, H // size, W // size).
    """
    return np.max([x[:, :, p::size, q::size] for p, q in np.ndindex(size, size)], axis=0)


@max_pool.alternative
def block_by_block(x: np.ndarray, size: int) -> np.ndarray:
    N, C, H, W = x.shape
    out = np.zeros((N, C, H // size, W // size))
    for n, c, i, j in np.ndindex(out.shape):
        out[n, c, i, j] = x[n, c, i * size : (i + 1) * size, j * size : (j + 1) * size].max()
    return out


@max_pool.alternative
def by_reshaping(x: np.ndarray, size: int) -> np.ndarray:
    N, C, H, W = x.shape
    return x.reshape(N, C, H // size, size, W // size, size).max(axis=(3, 5))


@max_pool.oracle
def by_scikit_image(x: np.ndarray, size: int) -> np.ndarray:
    from skimage.measure import block_reduce

    return block_reduce(x, (1, 1, size, size), np.max)


@max_pool.mistake("These are the blocks' means. Take each block's largest entry.")
def mean_pool(x: np.ndarray, size: int) -> np.ndarray:
    return np.mean([x[:, :, p::size, q::size] for p, q in np.ndindex(size, size)], axis=0)


@max_pool.mistake(
    "These are maxima of runs along the rows, not of square blocks. A reshape must split each side in turn: "
    "(N, C, H // size, size, W // size, size)."
)
def runs_along_rows(x: np.ndarray, size: int) -> np.ndarray:
    N, C, H, W = x.shape
    return x.reshape(N, C, H // size, W // size, size, size).max(axis=(4, 5))


@max_pool.mistake(
    "Each maximum is over entries that lie far apart. In a reshape the number of blocks comes before `size`: "
    "(N, C, H // size, size, W // size, size)."
)
def scattered_entries(x: np.ndarray, size: int) -> np.ndarray:
    N, C, H, W = x.shape
    return x.reshape(N, C, size, H // size, size, W // size).max(axis=(2, 4))


@max_pool.mistake(
    "A block of negative numbers gives 0. Start from one of the block's entries, not from zero."
)
def starts_from_zero(x: np.ndarray, size: int) -> np.ndarray:
    return np.max([x[:, :, p::size, q::size] for p, q in np.ndindex(size, size)], axis=0, initial=0)


def _with_gradient(rng: np.random.Generator, x: np.ndarray, size: int) -> Arguments:
    shape = x[:, :, ::size, ::size].shape
    return x, size, rng.choice([-1, 1], shape) * rng.uniform(0.5, 4, shape).round(1)


@exercise(
    points=3,
    example=(MAP, 2, np.array([[[[7.0, -2.0]]]])),
    cases={
        "one map": lambda rng: _with_gradient(rng, _distinct(rng, 1, 1, 4, 4), 2),
        "several pictures and maps": lambda rng: _with_gradient(rng, _distinct(rng, 2, 3, 6, 9) - 20, 3),
        "ties": lambda rng: _with_gradient(rng, rng.integers(0, 3, (2, 2, 6, 8)) / 2, 2),
        "blank paper": lambda rng: _with_gradient(rng, np.full((1, 2, 3, 6), rng.uniform(-1, 1)), 3),
    },
    hints=(
        "Start `dx` at zero. In each block, put the block's entry of `d_out` where the maximum was.",
        "Visit the places (p, q) of a block in reading order, for all blocks at once, as in `max_pool`. "
        "Keep a table `waiting` of the blocks whose winner has not been found yet.",
        "With `top = max_pool(x, size)`, the winners at (p, q) are `wins = waiting & (x[:, :, p::size, "
        "q::size] == top)`. Write `wins * d_out` into the same slice of `dx`, and set `waiting &= ~wins`.",
    ),
    forbid=LIBRARIES,
    library=stand_ins.max_pool_backward,
)
def max_pool_backward(x: np.ndarray, size: int, d_out: np.ndarray) -> np.ndarray:
    """Return dx, with the shape of x, given the gradient d_out of max_pool(x, size).

    Each block's largest entry gets the block's d_out, and the others get 0. In a tie, the
    first in reading order (row by row, left to right) gets all of it.
    """
    top, dx = max_pool(x, size), np.zeros_like(x)
    waiting = np.full(d_out.shape, True)
    for p, q in np.ndindex(size, size):
        wins = waiting & (x[:, :, p::size, q::size] == top)
        dx[:, :, p::size, q::size] = wins * d_out
        waiting &= ~wins
    return dx


@max_pool_backward.alternative
def winner_by_winner(x: np.ndarray, size: int, d_out: np.ndarray) -> np.ndarray:
    dx = np.zeros(x.shape)
    for (n, c, i, j), blame in np.ndenumerate(d_out):
        p, q = divmod(x[n, c, i * size : (i + 1) * size, j * size : (j + 1) * size].argmax(), size)
        dx[n, c, i * size + p, j * size + q] = blame
    return dx


@max_pool_backward.alternative
def by_argmax(x: np.ndarray, size: int, d_out: np.ndarray) -> np.ndarray:
    N, C, H, W = d_out.shape
    blocks = x.reshape(N, C, H, size, W, size).swapaxes(3, 4).reshape(N, C, H, W, -1)
    blame = np.eye(size**2)[blocks.argmax(axis=-1)] * d_out[..., None]
    return blame.reshape(N, C, H, W, size, size).swapaxes(3, 4).reshape(x.shape)


@max_pool_backward.mistake("In a tie, every largest entry gets the gradient. Only the first may have it.")
def every_tie(x: np.ndarray, size: int, d_out: np.ndarray) -> np.ndarray:
    block = np.ones((size, size))
    return (x == np.kron(max_pool(x, size), block)) * np.kron(d_out, block)


@max_pool_backward.mistake("In a tie, the gradient is shared out. The first in reading order gets all of it.")
def ties_share(x: np.ndarray, size: int, d_out: np.ndarray) -> np.ndarray:
    block = np.ones((size, size))
    wins = x == np.kron(max_pool(x, size), block)
    winners = sum(wins[:, :, p::size, q::size] for p, q in np.ndindex(size, size))
    return wins * np.kron(d_out / winners, block)


@max_pool_backward.mistake("In a tie, the last largest entry gets the gradient. It goes to the first.")
def last_wins(x: np.ndarray, size: int, d_out: np.ndarray) -> np.ndarray:
    dx = np.zeros(x.shape)
    for (n, c, i, j), blame in np.ndenumerate(d_out):
        block = x[n, c, i * size : (i + 1) * size, j * size : (j + 1) * size]
        p, q = np.argwhere(block == block.max())[-1]
        dx[n, c, i * size + p, j * size + q] = blame
    return dx


@max_pool_backward.mistake(
    "The gradient is spread evenly over the block, as for a mean. Only the largest entry changed the output."
)
def spread_evenly(x: np.ndarray, size: int, d_out: np.ndarray) -> np.ndarray:
    return np.kron(d_out, np.ones((size, size))) / size**2
