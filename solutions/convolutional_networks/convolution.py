"""The convolutional layer, forwards and backwards."""

import numpy as np

from course.convolutional_networks import feedback, stand_ins
from grader.checks.suite import Arguments
from grader.exercise import exercise

LIBRARIES = (
    "scipy.signal.*convolve*",
    "scipy.signal.correlate*",
    "scipy.ndimage.convolve*",
    "scipy.ndimage.correlate*",
    "scipy.sparse",
    "torch",
)
PICTURE = np.array([[[[1.0, 2.0, 0.0], [0.0, 1.0, 3.0], [2.0, 1.0, 1.0]]]])
FILTER = np.array([[[[1.0, 0.0], [2.0, -1.0]]]])
# N, C, H, W, F, P, Q
SHAPES = {
    "one picture, one filter": (1, 1, 5, 5, 1, 3, 3),
    "several pictures and filters": (2, 1, 4, 4, 3, 2, 2),
    "several channels": (1, 3, 4, 4, 2, 3, 3),
    "nothing is square": (2, 3, 5, 8, 4, 2, 3),
}


def _layer(rng: np.random.Generator, shape: tuple[int, ...], backwards: bool) -> Arguments:
    N, C, H, W, F, P, Q = shape
    third = (N, F, H - P + 1, W - Q + 1) if backwards else (F,)
    sizes = (N, C, H, W), (F, C, P, Q), third
    return tuple(rng.choice([-1, 1], size) * rng.uniform(0.3, 3, size).round(1) for size in sizes)


def _cases(backwards: bool) -> dict:
    return {name: lambda rng, shape=shape: _layer(rng, shape, backwards) for name, shape in SHAPES.items()}


@exercise(
    points=4,
    example=(PICTURE, FILTER, np.array([1.0])),
    cases=_cases(backwards=False),
    hints=(
        "Every output is one window of a picture, times a filter, summed over the window and the channels, "
        "plus the filter's bias. Loops over everything will pass the check, but are too slow to train with.",
        "`windows = np.lib.stride_tricks.sliding_window_view(x, (P, Q), axis=(2, 3))` has the shape "
        "(N, C, H', W', P, Q), and `windows[n, c, i, j, p, q]` is `x[n, c, i + p, j + q]`.",
        'The sum in the formula is then `np.einsum("ncijpq,fcpq->nfij", windows, w, optimize=True)`. '
        "`b[:, None, None]` broadcasts along the filters' axis.",
    ),
    forbid=LIBRARIES,
    library=stand_ins.conv_forward,
)
def conv_forward(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the feature maps, of shape (N, F, H - P + 1, W - Q + 1).

    x (N, C, H, W) holds the pictures, w (F, C, P, Q) the filters, and b (F,) their biases.
    The filters are not flipped, and stay wholly inside the picture.
    """
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], axis=(2, 3))
    sums = np.einsum("ncijpq,fcpq->nfij", windows, w, optimize=True)
    return sums + b[:, None, None]


@conv_forward.alternative
def output_by_output(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> np.ndarray:
    (N, _, H, W), (F, _, P, Q) = x.shape, w.shape
    out = np.zeros((N, F, H - P + 1, W - Q + 1))
    for n, f, i, j in np.ndindex(out.shape):
        out[n, f, i, j] = np.sum(x[n, :, i : i + P, j : j + Q] * w[f]) + b[f]
    return out


@conv_forward.alternative
def tap_by_tap(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> np.ndarray:
    (N, _, H, W), (F, _, P, Q) = x.shape, w.shape
    out = np.zeros((N, F, H - P + 1, W - Q + 1)) + b.reshape(F, 1, 1)
    for p, q in np.ndindex(P, Q):
        out += np.einsum("ncij,fc->nfij", x[:, :, p : p + H - P + 1, q : q + W - Q + 1], w[:, :, p, q])
    return out


@conv_forward.oracle
def by_scipy(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> list:
    from scipy.signal import correlate

    return [[correlate(picture, w[f], "valid")[0] + b[f] for f in range(len(w))] for picture in x]


@conv_forward.mistake(
    "These are the maps of flipped filters, as in `convolve2d`. A layer does not flip them."
)
def flipped(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], axis=(2, 3))
    return np.einsum("ncijpq,fcpq->nfij", windows, w[:, :, ::-1, ::-1]) + b[:, None, None]


@conv_forward.mistake("These are the sums alone. Every pixel of map f also gets the bias `b[f]`.")
def no_bias(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], axis=(2, 3))
    return np.einsum("ncijpq,fcpq->nfij", windows, w)


@conv_forward.mistake("Only the first channel counts. Each filter sums over all C channels.")
def first_channel(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], axis=(2, 3))
    return np.einsum("nijpq,fpq->nfij", windows[:, 0], w[:, 0]) + b[:, None, None]


@conv_forward.mistake(
    "Only the last channel counts. Add the channels up, so that none replaces the one before."
)
def last_channel(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], axis=(2, 3))
    return np.einsum("nijpq,fpq->nfij", windows[:, -1], w[:, -1]) + b[:, None, None]


@conv_forward.mistake("Each map holds C times its bias. It is added once, after the sum over the channels.")
def bias_for_each_channel(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> np.ndarray:
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], axis=(2, 3))
    return np.einsum("ncijpq,fcpq->nfij", windows, w) + x.shape[1] * b[:, None, None]


@exercise(
    points=5,
    example=(PICTURE, FILTER, np.array([[[[1.0, 2.0], [0.0, -1.0]]]])),
    cases=_cases(backwards=True),
    hints=(
        "Take them in the order db, dw, dx. `db` sums `d_out` over everything but the filters' axis.",
        "`dw` uses the windows of the forward pass, with `d_out` in place of `w`: "
        '`np.einsum("ncijpq,nfij->fcpq", windows, d_out, optimize=True)`.',
        '`np.einsum("nfij,fcpq->pqncij", d_out, w, optimize=True)[p, q]` is the blame that goes through tap '
        "(p, q). Start `dx` at zero, and for each tap *add* that to `dx[:, :, p : p + H', q : q + W']`, "
        "where H' and W' are the sides of `d_out`.",
    ),
    forbid=LIBRARIES,
    library=stand_ins.conv_backward,
    explain=feedback.name_layer_gradient,
)
def conv_backward(x: np.ndarray, w: np.ndarray, d_out: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return (dx, dw, db), the loss's gradients, with the shapes of x, w and b.

    x and w are as in conv_forward. d_out is the loss's gradient with respect to that function's
    result, and has its shape. Sum over the pictures: do not average.
    """
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], axis=(2, 3))
    dw = np.einsum("ncijpq,nfij->fcpq", windows, d_out, optimize=True)
    through_tap = np.einsum("nfij,fcpq->pqncij", d_out, w, optimize=True)
    dx, (rows, columns) = np.zeros(x.shape), d_out.shape[2:]
    for p, q in np.ndindex(w.shape[2:]):
        dx[:, :, p : p + rows, q : q + columns] += through_tap[p, q]
    return dx, dw, d_out.sum(axis=(0, 2, 3))


@conv_backward.alternative
def blame_by_blame(x: np.ndarray, w: np.ndarray, d_out: np.ndarray) -> tuple[np.ndarray, ...]:
    dx, dw, db, (P, Q) = np.zeros(x.shape), np.zeros(w.shape), np.zeros(len(w)), w.shape[2:]
    for (n, f, i, j), blame in np.ndenumerate(d_out):
        dx[n, :, i : i + P, j : j + Q] += blame * w[f]
        dw[f] += blame * x[n, :, i : i + P, j : j + Q]
        db[f] += blame
    return dx, dw, db


@conv_backward.alternative
def as_two_layers(x: np.ndarray, w: np.ndarray, d_out: np.ndarray) -> list[np.ndarray]:
    F, C, P, Q = w.shape
    padded = np.pad(d_out, [(0, 0), (0, 0), (P - 1, P - 1), (Q - 1, Q - 1)])
    dx = conv_forward(padded, w[:, :, ::-1, ::-1].swapaxes(0, 1), np.zeros(C))
    dw = conv_forward(x.swapaxes(0, 1), d_out.swapaxes(0, 1), np.zeros(F)).swapaxes(0, 1)
    return [dx, dw, np.einsum("nfij->f", d_out)]


@conv_backward.oracle
def by_nudging(x: np.ndarray, w: np.ndarray, d_out: np.ndarray) -> list[np.ndarray]:
    """The layer is linear in each argument, so a nudge of 1 is exact."""
    arguments = [x, w, np.zeros(len(w))]
    slopes = [np.zeros(argument.shape) for argument in arguments]
    for which, slope in enumerate(slopes):
        for index in np.ndindex(slope.shape):
            nudged = [argument.copy() for argument in arguments]
            nudged[which][index] += 1
            slope[index] = np.sum(d_out * (conv_forward(*nudged) - conv_forward(*arguments)))
    return slopes


@conv_backward.mistake(
    "`dx` holds only the last window's blame for each pixel, as `=` in place of `+=` gives. All add up."
)
def windows_overwrite(x: np.ndarray, w: np.ndarray, d_out: np.ndarray) -> tuple[np.ndarray, ...]:
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], axis=(2, 3))
    dx, (P, Q) = np.zeros(x.shape), w.shape[2:]
    for i, j in np.ndindex(d_out.shape[2:]):
        dx[:, :, i : i + P, j : j + Q] = np.tensordot(d_out[:, :, i, j], w, 1)
    return dx, np.einsum("ncijpq,nfij->fcpq", windows, d_out), d_out.sum(axis=(0, 2, 3))


@conv_backward.mistake(
    "`dx` holds only the last tap's blame for each pixel, as `=` in place of `+=` gives. All add up."
)
def taps_overwrite(x: np.ndarray, w: np.ndarray, d_out: np.ndarray) -> tuple[np.ndarray, ...]:
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], axis=(2, 3))
    dx, (rows, columns) = np.zeros(x.shape), d_out.shape[2:]
    for p, q in np.ndindex(w.shape[2:]):
        dx[:, :, p : p + rows, q : q + columns] = np.einsum("nfij,fc->ncij", d_out, w[:, :, p, q])
    return dx, np.einsum("ncijpq,nfij->fcpq", windows, d_out), d_out.sum(axis=(0, 2, 3))


@conv_backward.mistake(
    "`dx` is that of flipped filters. Sliding the filters over a padded `d_out` needs a flip; "
    "adding each tap's blame into place needs none."
)
def flip_missing(x: np.ndarray, w: np.ndarray, d_out: np.ndarray) -> tuple[np.ndarray, ...]:
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], axis=(2, 3))
    _, C, P, Q = w.shape
    padded = np.pad(d_out, [(0, 0), (0, 0), (P - 1, P - 1), (Q - 1, Q - 1)])
    dx = conv_forward(padded, w.swapaxes(0, 1), np.zeros(C))
    return dx, np.einsum("ncijpq,nfij->fcpq", windows, d_out), d_out.sum(axis=(0, 2, 3))


@conv_backward.mistake(
    "`dw` and `db` are averaged over the pictures. Sum: the loss's 1/N is in `d_out` already."
)
def averaged(x: np.ndarray, w: np.ndarray, d_out: np.ndarray) -> tuple[np.ndarray, ...]:
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2:], axis=(2, 3))
    dx, (rows, columns) = np.zeros(x.shape), d_out.shape[2:]
    for p, q in np.ndindex(w.shape[2:]):
        dx[:, :, p : p + rows, q : q + columns] += np.einsum("nfij,fc->ncij", d_out, w[:, :, p, q])
    return dx, np.einsum("ncijpq,nfij->fcpq", windows, d_out) / len(x), d_out.sum(axis=(0, 2, 3)) / len(x)
