"""Questions on palettes, k-means and the DCT."""

import numpy as np
from numpy.random import RandomState

from course.bank.typeset import matrix, number, table, terms, vector
from grader.problem.short import Blank, Posed, Slip, short_question

# The bits that each of six values takes, in every ideal code with whole lengths.
CODE_LENGTHS = [
    (1, 2, 3, 4, 5, 5),
    (1, 2, 4, 4, 4, 4),
    (1, 3, 3, 3, 4, 4),
    (2, 2, 2, 3, 4, 4),
    (2, 2, 3, 3, 3, 3),
]


@short_question(
    section="4.7",
    minutes=6,
    points=3,
    answer={
        "first": Blank("the centres after one step, the lower first", "whole", count=2),
        "second": Blank("after two steps", "whole", count=2),
        "cost": Blank("$J$", decimals=1),
    },
)
def two_steps_of_k_means(rng: RandomState) -> Posed:
    """Two steps of k-means."""
    while True:
        points = np.sort(rng.choice(25, 5, replace=False))
        start = points[1:3]
        first, second = (np.array([points[:cut].mean(), points[cut:].mean()]) for cut in (2, 3))
        is_settled = all(points[2] < centres.mean() < points[3] for centres in (first, second))
        if is_settled and not (np.append(first, second) % 1).any():
            break
    distances = points - second.repeat([3, 2])
    squares = distances**2
    return Posed(
        f"Five pixels have the levels ${vector(points)}$. Run k-means with two centres, which start at "
        f"{start[0]} and {start[1]}. A step assigns the pixels, and then moves the centres. Where are the "
        "centres after one step, and after two? What is then the cost $J$, the mean squared distance from "
        "a pixel to its nearest centre?",
        steps=[
            f"The nearest centres make the clusters ${vector(points[:2])}$ and ${vector(points[2:])}$, "
            f"whose means are ${vector(first)}$.",
            f"Now {points[2]} is nearer to the lower centre. The clusters ${vector(points[:3])}$ and "
            f"${vector(points[3:])}$ have the means ${vector(second)}$.",
            f"No pixel changes sides again, so $J = ({terms(squares)})/5 = {number(squares.mean())}$.",
        ],
        answer={"first": first, "second": second, "cost": squares.mean()},
        slips=[
            Slip({"second": first}, "the pixels are not assigned afresh in the second step"),
            Slip({"cost": squares.sum()}, "the squares are added, but not averaged"),
            Slip({"cost": abs(distances).mean()}, "the distances are not squared"),
        ],
        given={"points": points, "start": start},
    )


@short_question(
    section="4.7",
    minutes=3,
    points=2,
    answer={"bits": Blank("the bits in a label", "whole"), "size": Blank("the bytes in all", "whole")},
)
def size_with_a_palette(rng: RandomState) -> Posed:
    """The size of a picture with a palette."""
    bits, rows, columns = rng.randint(4, 8), 40 * rng.randint(1, 4), 10 * rng.randint(5, 11)
    k = rng.randint(2 ** (bits - 1) + 1, 2**bits)
    labels = rows * columns * bits // 8
    return Posed(
        rf"An RGB picture of ${rows}\times{columns}$ pixels is painted with the {k} centres that k-means has "
        "found. A file holds the palette, at one byte a channel, and a label for each pixel. All labels have "
        "the same number of bits, as few as will do, and are packed without gaps, 8 bits to a byte. "
        "How many bits has a label, and how many bytes has the file?",
        steps=[
            f"{bits - 1} bits tell only {2 ** (bits - 1)} colours apart, and {bits} bits {2**bits}. "
            f"So a label takes {bits}.",
            rf"The labels take ${rows}\cdot{columns}\cdot{bits}/8 = {labels}$ bytes, and the palette "
            rf"$3\cdot{k} = {3 * k}$. Together that is {labels + 3 * k}.",
        ],
        answer={"bits": bits, "size": labels + 3 * k},
        slips=[
            Slip({"bits": bits - 1}, "the logarithm is rounded down"),
            Slip({"size": labels}, "the palette is left out"),
            Slip({"size": labels + k}, "a colour of the palette takes one byte"),
            Slip({"size": 3 * labels + 3 * k}, "each channel of a pixel gets a label"),
        ],
        given={"rows": rows, "columns": columns, "k": k},
    )


@short_question(
    section="4.8",
    minutes=7,
    points=3,
    answer={
        "coefficients": Blank("$X$, row by row", "whole", count=4),
        "stored": Blank("the stored numbers, row by row", "whole", count=4),
        "error": Blank("the sum of the pixels' squared errors", "whole"),
    },
)
def compress_a_small_block(rng: RandomState) -> Posed:
    """Compressing a small block."""
    step, signs = rng.choice([5, 7, 9]), np.array([[1, 1], [1, -1]])
    while True:
        block = rng.randint(10, 30, (2, 2))
        X = signs @ block @ signs / 2
        stored = np.round(X / step)
        if block.sum() % 2 == 0 and (stored == 0).sum() == 1 and stored[0, 1] != stored[1, 0]:
            break
    errors = step * stored - X
    squares = errors**2
    return Posed(
        r"The DCT of a $2\times2$ block $x$ is $X = C\,x\,C^T$, with the orthonormal matrix $C$:"
        "\n\n"
        rf"$$C = \frac{{1}}{{\sqrt2}}{matrix(signs)}, \qquad x = {matrix(block)}.$$"
        f"\n\nWork out $X$. Each coefficient is divided by the step {step}, and stored as the nearest whole "
        "number. What is stored? The block is then decoded, with no further rounding. What is the sum of the "
        "squared errors of its four pixels?",
        steps=[
            r"Take sums and differences down, then across, and halve them: "
            f"$X = {matrix(X)}$.",
            f"Divided by {step} and rounded, that is ${matrix(stored)}$.",
            f"The coefficients come back as ${vector(step * stored)}$, with the errors "
            f"${vector(errors)}$. An "
            "orthonormal transform keeps sums of squares, so there is no need to decode: "
            f"${terms(squares)} = {number(squares.sum())}$.",
        ],
        answer={"coefficients": X.ravel(), "stored": stored.ravel(), "error": squares.sum()},
        slips=[
            Slip({"coefficients": 2 * X.ravel()}, r"the two factors $1/\sqrt2$ are left out"),
            Slip({"coefficients": X.T.ravel()}, "rows and columns change places"),
            Slip({"stored": np.trunc(X / step).ravel()}, "the decimals are cut off, and not rounded"),
            Slip({"stored": step * stored.ravel()}, "the numbers are multiplied by the step again"),
        ],
        given={"block": block, "step": step},
    )


@short_question(
    section="4.8",
    minutes=4,
    points=3,
    answer={
        "ideal": Blank("the bits with an ideal code", "whole"),
        "fixed": Blank("the bits with codes of one length", "whole"),
    },
)
def bits_for_stored_numbers(rng: RandomState) -> Posed:
    """Counting the bits."""
    lengths, total = np.array(CODE_LENGTHS[rng.randint(len(CODE_LENGTHS))]), 32 * rng.randint(2, 16)
    values = rng.choice([-1, 1]) * np.array([0, 1, -1, 2, -2, 3])
    values, lengths = np.sort(values), lengths[values.argsort()]
    counts = total // 2**lengths
    ideal = counts @ lengths
    shares = r",\ ".join(f"1/{2**length}" for length in lengths)
    return Posed(
        f"A compressed picture has {total} stored numbers:\n\n{table({'value': values, 'how often': counts})}"
        "\n\nHow many bits do they take in all with an ideal code, whose mean "
        "length is their entropy? How many "
        "would they take if all six values had codes of one length, a whole number of bits and as short as "
        "will do? Do not count the table of codes.",
        steps=[
            rf"The shares are $({shares})$. A share $p$ takes $-\log_2 p$ bits, which "
            f"gives ${vector(lengths)}$.",
            f"Each length times its count makes ${terms(counts * lengths)} = {ideal}$ bits.",
            rf"Two bits tell only four values apart, so six need three: $3\cdot{total} = {3 * total}$ bits.",
        ],
        answer={"ideal": ideal, "fixed": 3 * total},
        slips=[
            Slip({"ideal": lengths.sum()}, "each value is counted once, however often it occurs"),
            Slip({"fixed": 8 * total}, "each number takes a byte"),
            Slip({"fixed": 6 * total}, "six values are thought to need six bits"),
        ],
        given={"counts": counts},
    )
