"""The DFT matrix, and one transform by hand."""

import numpy as np

from course.image_processing import feedback, stand_ins
from grader.exercise import exercise
from solutions.image_processing.cases import between

# The transforms alone: `fftfreq` and `fftshift` are free to use.
FFT = tuple(
    f"{module}.{name}"
    for module in ("numpy.fft", "scipy.fft", "scipy.fftpack")
    for name in ("fft", "[irh]*fft", "*fft[2n]")
)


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


@dft_matrix.mistake(
    "Two 1-D arrays multiply entry by entry, which gives only a = b. Make one a column with `[:, None]`."
)
def diagonal_only(n: int) -> np.ndarray:
    return np.exp(-2j * np.pi * np.arange(n) * np.arange(n) / n)


@dft_matrix.mistake(
    "Every entry is 1 / n: the division is outside the exponential. Move `/ n` inside the brackets."
)
def n_outside(n: int) -> np.ndarray:
    return np.exp(-2j * np.pi * np.outer(range(n), range(n))) / n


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
    forbid=(*FFT, "dft_matrix", "dft2", "idft2"),
    reveal=False,
    explain=feedback.wrong_dft_entries,
)
def dft_by_hand() -> np.ndarray:
    """Return the 2-D DFT of this image as a 4 × 4 array, worked out on paper and typed in.

        1  2  0  1
        0  1  1  0
        0  0  0  0
        0  0  0  0

    Type 3 - i as 3 - 1j. An FFT is refused, and so are your own dft_matrix and dft2.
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
def conjugated() -> np.ndarray:
    return np.array([[6, 2j, -2, -2j], [4 + 2j, 0, -2, 2 - 2j], [2, 2, -2, 2], [4 - 2j, 2 + 2j, -2, 0]])


@dft_by_hand.mistake("These are the row transforms, and they are right. Now transform each column of them.")
def stops_after_the_rows() -> np.ndarray:
    return np.array([[4, 1 - 1j, -2, 1 + 1j], [2, -1 - 1j, 0, -1 + 1j], [0, 0, 0, 0], [0, 0, 0, 0]])


@dft_by_hand.mistake("The matrix is transposed. Write the transform of each column back as a column.")
def typed_transposed() -> np.ndarray:
    return np.array([[6, 4 - 2j, 2, 4 + 2j], [-2j, 0, 2, 2 - 2j], [-2, -2, -2, -2], [2j, 2 + 2j, 2, 0]])
