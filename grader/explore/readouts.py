"""Numbers as an explorer's read-out gives them."""

import numpy as np

# A share that is this near to 0 or 1 differs from it by rounding errors alone.
EXACT = 1e-12


def significant(value: float, digits: int = 3) -> str:
    """The value to so many significant digits, written without an exponent."""
    return np.format_float_positional(float(value), digits, unique=False, fractional=False, trim="-")


def percent(share: float, decimals: int = 0) -> str:
    """A share that would round to 0% or 100% without being so reads "under 1%" or "over 99%"."""
    text, least = f"{share:.{decimals}%}", 10.0 ** -(decimals + 2)
    if float(text[:-1]) == 0 and share > EXACT:
        return f"under {least:.{decimals}%}"
    if float(text[:-1]) == 100 and share < 1 - EXACT:
        return f"over {1 - least:.{decimals}%}"
    return text
