"""The discrete cosine transform."""

import numpy as np

from course.image_analysis import stand_ins
from grader.exercise import exercise
from solutions.image_processing.cases import between


@exercise(
    points=2,
    example=(2,),
    cases={
        "even sizes": lambda rng: (2 * between(rng, 2, 16),),
        "odd sizes": lambda rng: (2 * between(rng, 1, 15) + 1,),
    },
    hints=(
        "Row $u$ is a cosine that makes $u$ half cycles, read at the middles of the $n$ pixels.",
        "Fill every row with $\\sqrt{2/n}\\,\\cos\\big(\\pi u (m + \\tfrac12)/n\\big)$, and then mend row 0, "
        "which must be $\\sqrt{1/n}$.",
        "`np.outer(np.arange(n), np.arange(n) + 0.5)` holds every $u(m + \\tfrac12)$. "
        "If you are right, `C @ C.T` is the identity matrix.",
    ),
    forbid=("scipy.fft.*dct*", "scipy.fftpack.*dct*", "cv2"),
    library=stand_ins.dct_matrix,
)
def dct_matrix(n: int) -> np.ndarray:
    """Return the n × n orthonormal DCT matrix C.

    It has a row for each frequency u, and a column for each pixel m.
    """
    u, m = np.arange(n)[:, None], np.arange(n)
    C = np.sqrt(2 / n) * np.cos(np.pi * u * (m + 0.5) / n)
    C[0] = np.sqrt(1 / n)
    return C


@dct_matrix.alternative
def rows_of_unit_length(n: int) -> np.ndarray:
    waves = np.array([[np.cos((2 * m + 1) * u * np.pi / (2 * n)) for m in range(n)] for u in range(n)])
    return waves / np.linalg.norm(waves, axis=1, keepdims=True)


@dct_matrix.mistake(
    "Row 0 is √2 times too large. It is constant, so its scale is √(1/n), not √(2/n).", share=0.5
)
def first_row_like_the_rest(n: int) -> np.ndarray:
    return np.sqrt(2 / n) * np.cos(np.pi * np.outer(np.arange(n), np.arange(n) + 0.5) / n)


@dct_matrix.mistake("The waves are in the columns. Each frequency must have a row: transpose it.", share=0.5)
def waves_in_columns(n: int) -> np.ndarray:
    waves = np.cos(np.pi * np.outer(np.arange(n) + 0.5, np.arange(n)) / n)
    return waves / np.linalg.norm(waves, axis=0)


@dct_matrix.mistake("The cosines are right but unscaled. Multiply row 0 by √(1/n), and the others by √(2/n).")
def unscaled(n: int) -> np.ndarray:
    return np.cos(np.pi * np.outer(np.arange(n), np.arange(n) + 0.5) / n)


@dct_matrix.mistake("The cosines are read at m. They must be read at the pixels' middles, m + ½.")
def no_half(n: int) -> np.ndarray:
    C = np.sqrt(2 / n) * np.cos(np.pi * np.outer(np.arange(n), np.arange(n)) / n)
    C[0] = np.sqrt(1 / n)
    return C


@dct_matrix.mistake("Row u makes u whole cycles, as in the DFT. Here it makes u half cycles: π, not 2π.")
def whole_cycles(n: int) -> np.ndarray:
    C = np.sqrt(2 / n) * np.cos(2 * np.pi * np.outer(np.arange(n), np.arange(n) + 0.5) / n)
    C[0] = np.sqrt(1 / n)
    return C


@dct_matrix.mistake("The smaller scale has gone to column 0. It belongs to row 0, the frequency u = 0.")
def scales_the_first_column(n: int) -> np.ndarray:
    C = np.sqrt(2 / n) * np.cos(np.pi * np.outer(np.arange(n), np.arange(n) + 0.5) / n)
    C[:, 0] /= np.sqrt(2)
    return C
