"""The two-dimensional DFT and its inverse."""

import numpy as np

from course.image_processing import stand_ins
from grader.exercise import exercise
from solutions.image_processing.cases import Shape, floats, odd, pixels, square, tall, wide
from solutions.image_processing.matrices import FFT, dft_matrix


def _complex(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    return floats(rng, shape) + 1j * floats(rng, shape)


@exercise(
    points=3,
    example=(np.array([[1.0, 2.0, 0.0, 0.0], [0.0, 0.0, 0.0, 3.0]]),),
    cases={
        "square": lambda rng: (floats(rng, square(rng)),),
        "wide": lambda rng: (floats(rng, wide(rng)),),
        "tall, uint8": lambda rng: (pixels(rng, tall(rng)),),
        "complex, odd sizes": lambda rng: (_complex(rng, odd(rng)),),
    },
    hints=(
        "One matrix product transforms every row, and another every column.",
        "$X = F_M\\,x\\,F_N$, where $x$ has $M$ rows and $N$ columns.",
        "`x.shape` gives M and N, your `dft_matrix` gives each F, and `@` is the matrix product.",
    ),
    forbid=FFT,
    library=stand_ins.dft2,
)
def dft2(x: np.ndarray) -> np.ndarray:
    """Return the complex 2-D DFT of the M × N array x, with zero frequency at [0, 0].

    x may be real or complex, and need not be square. Do not use an FFT.
    """
    M, N = x.shape
    rows_transformed = x @ dft_matrix(N)
    return dft_matrix(M) @ rows_transformed


@dft2.alternative
def double_sum(x: np.ndarray) -> np.ndarray:
    m, n = np.indices(x.shape)
    X = np.zeros(x.shape, dtype=complex)
    for u, v in np.ndindex(x.shape):
        X[u, v] = np.sum(x * np.exp(-2j * np.pi * (u * m / x.shape[0] + v * n / x.shape[1])))
    return X


@dft2.alternative
def row_by_row(x: np.ndarray) -> np.ndarray:
    rows = np.array([dft_matrix(len(row)) @ row for row in x])
    return np.array([dft_matrix(len(column)) @ column for column in rows.T]).T


@dft2.mistake("Only the rows are transformed. Multiply by F_M from the left to transform the columns too.")
def rows_only(x: np.ndarray) -> np.ndarray:
    return x @ dft_matrix(x.shape[1])


@dft2.mistake("Only the columns are transformed. Multiply by F_N from the right to transform the rows too.")
def columns_only(x: np.ndarray) -> np.ndarray:
    return dft_matrix(x.shape[0]) @ x


@dft2.mistake("It works only when M = N. The left matrix is M × M (M rows of `x`), and the right one N × N.")
def sizes_swapped(x: np.ndarray) -> np.ndarray:
    return dft_matrix(x.shape[1]) @ x @ dft_matrix(x.shape[0])


@dft2.mistake("`*` multiplies entry by entry. The matrix product is `@`.")
def entrywise(x: np.ndarray) -> np.ndarray:
    return dft_matrix(x.shape[0]) * x * dft_matrix(x.shape[1])


@dft2.mistake("The right-hand matrix is conjugated, like MATLAB's `F'`. F is symmetric: use it as it is.")
def conjugate_transpose(x: np.ndarray) -> np.ndarray:
    return dft_matrix(x.shape[0]) @ x @ dft_matrix(x.shape[1]).conj().T


@exercise(
    points=2,
    example=(np.array([[8, 4j, 0, 0], [0, 0, 0, 0]]),),
    cases={
        "square": lambda rng: (_complex(rng, square(rng)),),
        "wide": lambda rng: (_complex(rng, wide(rng)),),
        "tall": lambda rng: (_complex(rng, tall(rng)),),
        "real spectrum, odd sizes": lambda rng: (floats(rng, odd(rng)),),
    },
    hints=(
        "It is `dft2` with two changes: the sign of the exponents, and a scale factor.",
        "$x = \\frac{1}{MN}\\,\\overline{F_M}\\,X\\,\\overline{F_N}$; a bar marks the conjugate.",
        "`F.conj()` conjugates every entry. Put brackets round a product that you divide by.",
    ),
    forbid=FFT,
    library=stand_ins.idft2,
)
def idft2(X: np.ndarray) -> np.ndarray:
    """Return the inverse 2-D DFT of the M × N array X, as a complex array.

    Keep the imaginary part: X need not come from a real image. Do not use an FFT.
    """
    M, N = X.shape
    unscaled = dft_matrix(M).conj() @ X @ dft_matrix(N).conj()
    return unscaled / (M * N)


@idft2.alternative
def conjugate_trick(X: np.ndarray) -> np.ndarray:
    return np.conj(dft2(np.conj(X))) / X.size


@idft2.alternative
def matrix_inverses(X: np.ndarray) -> np.ndarray:
    return np.linalg.solve(dft_matrix(len(X)), X) @ np.linalg.inv(dft_matrix(X.shape[1]))


@idft2.mistake("The result is M·N times too large. The inverse transform divides by the number of pixels.")
def unscaled(X: np.ndarray) -> np.ndarray:
    return dft2(X.conj()).conj()


@idft2.mistake(
    "The exponents have the forward sign, which turns the image by 180°. Conjugate both DFT matrices."
)
def forward_sign(X: np.ndarray) -> np.ndarray:
    return dft2(X) / X.size


@idft2.mistake("The imaginary part is dropped. Return the complex result, and leave `.real` to the caller.")
def real_part(X: np.ndarray) -> np.ndarray:
    return dft2(X.conj()).real / X.size


@idft2.mistake("`/ M * N` divides by M and then multiplies by N. Write `/ (M * N)`.")
def no_brackets(X: np.ndarray) -> np.ndarray:
    return dft2(X.conj()).conj() / X.shape[0] * X.shape[1]


@idft2.mistake("16 is the number of pixels of the 4 × 4 example only. Divide by M·N.")
def always_sixteen(X: np.ndarray) -> np.ndarray:
    return dft2(X.conj()).conj() / 16
