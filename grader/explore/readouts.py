"""Numbers as an explorer's read-out gives them."""

import numpy as np

# What is nearer than this to none or all differs by rounding errors alone.
EXACT = 1e-12


def significant(value: float, digits: int = 3) -> str:
    """Never with an exponent."""
    return np.format_float_positional(float(value), digits, unique=False, fractional=False, trim="-")


def percent(share: float, decimals: int = 0) -> str:
    """Only none is 0%, and only all is 100%."""
    text, least = f"{share:.{decimals}%}", 10.0 ** -(decimals + 2)
    if float(text[:-1]) == 0 and share > EXACT:
        return f"under {least:.{decimals}%}"
    if float(text[:-1]) == 100 and share < 1 - EXACT:
        return f"over {1 - least:.{decimals}%}"
    return text
