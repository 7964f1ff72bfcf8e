"""Uses each slow library once in the fork server, so that no worker pays for its first use."""

import io
import sys
from collections.abc import Callable
from typing import Any


def warm_up() -> None:
    """Warms up the libraries that have been imported since the last call."""
    for module in [module for module in _waiting if module in sys.modules]:
        _waiting.pop(module)()


def _draw() -> None:
    import matplotlib.pyplot as plt

    figure, axes = plt.subplots()
    axes.imshow([[0]])
    axes.plot([0], label="line")
    axes.scatter([0], [0])
    axes.legend()
    axes.set_title("$x$")
    figure.savefig(io.BytesIO())
    plt.close(figure)
    _share_formulas()


def _share_formulas() -> None:
    """Shares typeset formulas, such as a log axis's 10², which Matplotlib sets twice for every figure."""
    from matplotlib import rcParams
    from matplotlib.backends import backend_agg
    from matplotlib.mathtext import MathTextParser

    # Its cache refers to font files, which a worker closes.
    vars(MathTextParser)["_parse_cached"].cache_clear()
    names = [name for name in rcParams if name.startswith(("mathtext.", "font."))]
    parsers: dict[str, Any] = {}

    def parser(output: Any) -> Any:
        style = repr([output, *map(rcParams.get, names)])
        return parsers.setdefault(style, MathTextParser(output))

    vars(backend_agg)["MathTextParser"] = parser


def _fit() -> None:
    sys.modules["sklearn.linear_model"].LogisticRegression().fit([[0], [1]], [0, 1])


def _tabulate() -> None:
    repr(sys.modules["pandas"].read_csv(io.StringIO("a,b\n1,x")))


_waiting: dict[str, Callable[[], None]] = {
    "matplotlib.pyplot": _draw,
    "sklearn.linear_model": _fit,
    "pandas": _tabulate,
}
