"""Plain words for the Python errors that beginners meet most, where their line bears them out."""

import re

ANY_LINE = ""
NOT_AN_INDEX = r"are valid indices|indices must be|used as indices|interpreted as an integer|a scalar index"
NOT_ONE_NUMBER = r"converted to Python scalars"
MATRIX_PRODUCT = r"core dimension|not aligned|not have enough dimensions"
# Python's message, what the line must hold, and the advice. The first that fits is given.
ADVICE = [
    (r"bitwise_xor|for \^", r"\^", "In Python a power is `**`; `^` means exclusive or."),
    (
        r"truth value of an array",
        r"\b(if|elif|while|and|or|not)\b|(?<![.\w])(max|min)\(",
        "`if`, `and`, `max` and `min` decide once, not for each entry of an array. "
        "Use `np.where`, `&`, `np.maximum` or a loop.",
    ),
    (r"truth value of an array", ANY_LINE, "A call on this line got an array where it takes a single value."),
    (
        MATRIX_PRODUCT,
        r"@|\b(dot|matmul)\(",
        "In a matrix product, the last axis on the left must be as long as the first on the right.",
    ),
    (r"broadcast input array|array element with a sequence", ANY_LINE, "A value does not fit its place."),
    (r"broadcast", ANY_LINE, "Two arrays that are combined entry by entry have shapes that do not fit."),
    (r"axis -?\d+ is out of bounds for array", ANY_LINE, "The array has no such axis. Axes count from 0."),
    (
        r"out of bounds for axis|index out of range",
        ANY_LINE,
        "An index lies outside its list or array.",
    ),
    (r"too many indices|index to scalar", ANY_LINE, "There are more indices than the array has axes."),
    (
        NOT_AN_INDEX,
        r"\[[^\]]*(?<![a-z])sort(ed)?\(",
        "Sorting gives the values in order. Their places come from `np.argsort`.",
    ),
    (
        NOT_AN_INDEX,
        r"(\[|\b(range|zeros|ones|reshape)\()[^\]/]*/(?!/)",
        "Indices and sizes must be integers. `/` gives a float and `//` an integer.",
    ),
    (
        NOT_AN_INDEX,
        r"np\.a?(max|min)\([^=]*,[^=]*\)",
        "The second argument of `np.max` is an axis. `np.maximum` compares entry by entry.",
    ),
    (NOT_AN_INDEX, ANY_LINE, "An index, a size or an axis on this line is not an integer."),
    (
        NOT_ONE_NUMBER,
        r"\bc?math\.",
        "`math` takes one number but got an array. NumPy's functions take arrays.",
    ),
    (
        NOT_ONE_NUMBER,
        r"\b(float|int|complex)\(",
        "`float` and `int` take one number, not an array. Look at its shape: if it is 1 × 1, use `.item()`.",
    ),
    (NOT_ONE_NUMBER, ANY_LINE, "Something on this line needs one number but got an array."),
    (
        r"Cannot cast ufunc",
        r"[-+*/]=",
        "An in-place operation such as `/=` keeps the array's type. Make a new array.",
    ),
    (
        r"out of bounds for uint8",
        ANY_LINE,
        "A `uint8` holds only 0 to 255. Convert with `astype` before you calculate.",
    ),
    (
        r"name .* is not defined",
        ANY_LINE,
        "Either the name is misspelt, or no line that has run defines or imports it.",
    ),
    (
        r"can only concatenate (list|tuple)|for \+=?: .*'(list|tuple)'|'(int|float)' object is not iterable",
        r"^(?!for\b)[^(]*\+",
        "`+` joins a list only to a list, and a tuple only to a tuple. One item needs brackets round it.",
    ),
    (
        r"(method|function)' object is not subscriptable",
        ANY_LINE,
        "Square brackets pick an item, but what stands before them is a function.",
    ),
    (r"access local variable", ANY_LINE, "The variable is read before any line has given it a value."),
    (
        r"object is not callable",
        r"[\w)\]]\s*\(",
        "Round brackets call a function, and what stands before them is not one.",
    ),
    (
        r"cannot reshape",
        ANY_LINE,
        "`reshape` keeps every entry, so the sizes must multiply to the same number.",
    ),
    (r"values to unpack", ANY_LINE, "The number of names on the left differs from the number of values."),
    (r"maximum recursion depth", ANY_LINE, "The function calls itself without end."),
]
# These say that a value is unfit, and an earlier line may have made it so.
INHERITED = (
    f"{MATRIX_PRODUCT}|{NOT_AN_INDEX}|broadcast|out of bounds|out of range|too many indices|index to scalar"
    "|'NoneType'|cannot reshape|with a sequence|dimension|Singular|division by zero|local variable|has no len"
)


def advice(error_message: str, line: str) -> str:
    """The advice for an error, or "" if there is none."""
    fitting = (
        words for error, sign, words in ADVICE if re.search(error, error_message) and re.search(sign, line)
    )
    return next(fitting, "")


def error_signature(error_message: str, line: str) -> str:
    """A text that is the same for all errors of one kind, whatever names and sizes they mention."""
    return advice(error_message, line) or " ".join(
        re.sub(r"'[^']*'|[^A-Za-z]", " ", error_message).split()[:6]
    )


def arose_here(error_message: str, line: str, parameters: tuple[str, ...]) -> bool:
    """Whether the line that raised is at fault, and not only where an earlier fault came to light."""
    if not re.search(INHERITED, error_message):
        return True
    read = re.sub(r"^(return\b|[\w, ]+=(?!=))", "", line)
    return set(re.findall(r"(?<![.\w])[^\W\d]\w*\b(?![(=])", read)) <= {"np", "None", *parameters}
