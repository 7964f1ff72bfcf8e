"""The two-dimensional DFT and its inverse."""

import numpy as np

from course.image_processing import feedback, stand_ins
from grader.exercise import exercise
from solutions.image_processing.cases import Shape, between, floats, odd, pixels, square, tall, wide

FFT = ("numpy.fft", "scipy.fft", "scipy.fftpack")


def _complex(rng: np.random.Generator, shape: Shape) -> np.ndarray:
    return floats(rng, shape) + 1j * floats(rng, shape)


@exercise(
    points=2,
    example=(4,),
    cases={
        "odd sizes": lambda rng: (2 * between(rng, 1, 9) + 1,),
        "multiples of four": lambda rng: (4 * between(rng, 1, 6),),
        "other even sizes": lambda rng: (4 * between(rng, 0, 5) + 2,),
    },
    hints=(
        "Make the table of products $ab$ first. One call of the exponential then does all the entries.",
        "$F[a,b] = e^{-2\\pi i\\,ab/n}$, with $a$ and $b$ from 0 to $n-1$.",
        "`np.outer` multiplies each entry of one `np.arange` by each of another. Python's $i$ is `1j`.",
    ),
    forbid=(*FFT, "scipy.linalg.dft"),
    library=stand_ins.dft_matrix,
)
def dft_matrix(n: int) -> np.ndarray:
    """Return the complex n × n matrix F with F[a, b] = exp(-2πi·a·b / n), a and b from 0.

    Do not use an FFT or scipy.linalg.dft.
    """
    index = np.arange(n)
    return np.exp(-2j * np.pi * np.outer(index, index) / n)


@dft_matrix.alternative
def powers_of_a_root(n: int) -> list[list[complex]]:
    root = complex(np.cos(2 * np.pi / n), -np.sin(2 * np.pi / n))
    return [[root ** (a * b) for b in range(n)] for a in range(n)]


@dft_matrix.alternative
def vandermonde(n: int) -> np.ndarray:
    return np.vander(np.exp(-2j * np.pi * np.arange(n) / n), increasing=True).astype(np.complex64)


@dft_matrix.mistake("The exponent's sign is that of the inverse transform. The forward DFT has −2πi.")
def positive_exponent(n: int) -> np.ndarray:
    return np.exp(2j * np.pi * np.outer(range(n), range(n)) / n)


@dft_matrix.mistake("Some books scale F by 1/√n, but we do not: every entry has magnitude 1.")
def unitary(n: int) -> np.ndarray:
    return np.exp(-2j * np.pi * np.outer(range(n), range(n)) / n) / np.sqrt(n)


@dft_matrix.mistake(
    "The imaginary parts are lost. An array from `np.zeros((n, n))` is real: give it `dtype=complex`."
)
def real_array(n: int) -> np.ndarray:
    return np.cos(2 * np.pi * np.outer(range(n), range(n)) / n)


@dft_matrix.mistake("a and b run from 1, as in MATLAB. Start at 0, so that row 0 and column 0 are all ones.")
def counts_from_one(n: int) -> np.ndarray:
    return np.exp(-2j * np.pi * np.outer(range(1, n + 1), range(1, n + 1)) / n)


@dft_matrix.mistake("The exponent has no i, so the entries shrink instead of turning. Write `-2j * np.pi`.")
def real_exponent(n: int) -> np.ndarray:
    return np.exp(-2 * np.pi * np.outer(range(n), range(n)) / n)


@exercise(
    points=2,
    example=(),
    cases={"entries": lambda rng: ()},
    hints=(
        "Transform the two rows that are not zero. Then transform each column of the result.",
        "A row $(a,b,c,d)$ becomes $(a+b+c+d,\\; a-ib-c+id,\\; a-b+c-d,\\; a+ib-c-id)$. "
        "A column $(p,q,0,0)$ therefore becomes $(p+q,\\; p-iq,\\; p-q,\\; p+iq)$.",
        "Type $3-i$ as `3 - 1j`. Test your work: entry [0, 0] is the sum of the pixels, and entry [1, 1] "
        "is the conjugate of entry [3, 3].",
    ),
    forbid=FFT,
    reveal=False,
    explain=feedback.wrong_dft_entries,
)
def dft_by_hand() -> np.ndarray:
    """Return the 2-D DFT of this image as a 4 × 4 array, worked out on paper and typed in.

        1  2  0  1
        0  1  1  0
        0  0  0  0
        0  0  0  0

    Type 3 - i as 3 - 1j. An FFT is refused, and calling dft2 would teach you nothing.
    """
    return np.array(
        [
            [6, -2j, -2, 2j],
            [4 - 2j, 0, -2, 2 + 2j],
            [2, 2, -2, 2],
            [4 + 2j, 2 - 2j, -2, 0],
        ]
    )


@dft_by_hand.oracle
def by_fft() -> np.ndarray:
    return np.fft.fft2([[1, 2, 0, 1], [0, 1, 1, 0]], (4, 4))


@dft_by_hand.alternative
def from_the_row_transforms() -> list[np.ndarray]:
    p, q = np.array([4, 1 - 1j, -2, 1 + 1j]), np.array([2, -1 - 1j, 0, -1 + 1j])
    return [p + q, p - 1j * q, p - q, p + 1j * q]


@dft_by_hand.mistake("Every imaginary part has the wrong sign. Row 1 of F₄ is (1, −i, −1, i).")
def conjugated() -> list[list[complex]]:
    return [[6, 2j, -2, -2j], [4 + 2j, 0, -2, 2 - 2j], [2, 2, -2, 2], [4 - 2j, 2 + 2j, -2, 0]]


@dft_by_hand.mistake("These are the row transforms, and they are right. Now transform each column of them.")
def stops_after_the_rows() -> list[list[complex]]:
    return [[4, 1 - 1j, -2, 1 + 1j], [2, -1 - 1j, 0, -1 + 1j], [0, 0, 0, 0], [0, 0, 0, 0]]


@dft_by_hand.mistake("The matrix is transposed. Write the transform of each column back as a column.")
def typed_transposed() -> list[list[complex]]:
    return [[6, 4 - 2j, 2, 4 + 2j], [-2j, 0, 2, 2 - 2j], [-2, -2, -2, -2], [2j, 2 + 2j, 2, 0]]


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
    return dft_matrix(M) @ x @ dft_matrix(N)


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


@dft2.mistake(
    "It works only when M = N: the two sizes are swapped, or one is used twice. "
    "The left matrix is M × M (M rows of `x`), and the right one N × N."
)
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
    return dft_matrix(M).conj() @ X @ dft_matrix(N).conj() / (M * N)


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
