"""Plain words for the Python errors that beginners meet most."""

import re

ADVICE = {
    r"bitwise_xor|for \^": "In Python a power is `**`; `^` means exclusive or.",
    r"truth value of an array": (
        "`if`, `and`, `max` and `min` decide once, not for each entry of an array. "
        "Use `np.where`, `&`, `np.maximum` or a loop."
    ),
    r"core dimension|not aligned|not have enough dimensions": (
        "In a matrix product, the last axis on the left must be as long as the first on the right. "
        "Print each side's `.shape`: a transpose may be missing, or one too many."
    ),
    r"broadcast": (
        "Two arrays that are combined entry by entry have shapes that do not fit. "
        "Print each one's `.shape`, and check `axis`, `keepdims`, and `*` against `@`."
    ),
    r"axis -?\d+ is out of bounds for array": "The array has no such axis. Axes count from 0.",
    r"out of bounds for axis|index out of range": "An index is too large. The last of n entries is n − 1.",
    r"are valid indices|indices must be|used as indices|interpreted as an integer": (
        "Indices and sizes must be integers. `/` gives a float and `//` an integer."
    ),
    r"converted to Python scalars": "This needs one number but got an array. Use `np.exp`, not `math.exp`.",
    r"Cannot cast ufunc": "An in-place operation such as `/=` keeps the array's type. Make a new array.",
    r"out of bounds for uint8": "A `uint8` holds only 0 to 255. Convert with `astype` before you calculate.",
    r"name .* is not defined": "Check the spelling, and run the cell that defines or imports that name.",
    r"object is not callable": "Round brackets call a function. Index with `[ ]`, and multiply with `*`.",
    r"maximum recursion depth": "The function calls itself without end.",
}


def advice(error_message: str) -> str:
    """Empty for an error that is not listed."""
    return next((words for pattern, words in ADVICE.items() if re.search(pattern, error_message)), "")
