"""The pictures of the mathematics notebook."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course.style import BLUE, GREEN, GREY, RED, WIDTH

UNIT_SQUARE = np.array([[0, 1, 1, 0], [0, 0, 1, 1]])
TURN = np.linspace(0, 2 * np.pi, 121)
UNIT_CIRCLE = np.array([np.cos(TURN), np.sin(TURN)])


def panels(count: int, height: float = 3.3) -> Any:
    return plt.subplots(1, count, figsize=(WIDTH, height))[1]


def plane(
    axes: Axes, title: str, low: float, high: float, labels: tuple[str, str] = ("$x_1$", "$x_2$")
) -> None:
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.set(
        title=title, xlim=(low, high), ylim=(low, high), aspect="equal", xlabel=labels[0], ylabel=labels[1]
    )


def arrow(axes: Axes, tip: ArrayLike, label: str, colour: str, tail: ArrayLike = (0, 0)) -> None:
    end, start = np.asarray(tip, float), np.asarray(tail, float)
    style = {"arrowstyle": "-|>", "color": colour, "linewidth": 1.8, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", tuple(end), tuple(start), arrowprops=style)
    beyond = 15 * (end - start) / np.linalg.norm(end - start)
    axes.annotate(
        label, tuple(end), tuple(beyond), textcoords="offset points", color=colour, ha="center", va="center"
    )


def dot_products(w: ArrayLike, others: list[tuple[float, float]]) -> None:
    for axes, x in zip(panels(len(others), 2.9), others, strict=True):
        plane(axes, f"w·x = {np.dot(w, x):g}".replace("-", "−"), -4.5, 4.5)
        axes.axline((0, 0), tuple(np.flip(w) * [-1, 1]), color=GREY, linestyle=":")
        arrow(axes, w, "w", BLUE)
        arrow(axes, x, "x", RED)


def mapped_squares(matrices: Mapping[str, ArrayLike]) -> None:
    for axes, (name, rows) in zip(panels(len(matrices), 3.0), matrices.items(), strict=True):
        matrix = np.asarray(rows)
        plane(axes, f"{name}: area {abs(np.linalg.det(matrix)):.0f}", -0.7, 4.5)
        axes.fill(*(matrix @ UNIT_SQUARE), color=GREEN, alpha=0.3)
        arrow(axes, matrix[:, 0], "1", BLUE)
        arrow(axes, matrix[:, 1], "2", RED)


def complex_plane(z: complex) -> None:
    left, right = panels(2, 3.5)
    plane(left, "Each factor i is a quarter turn", -5.5, 5.5, ("real part", "imaginary part"))
    for value, label, colour in (
        (z, "z", BLUE),
        (1j * z, "iz", RED),
        (z.conjugate(), r"$\overline{z}$", GREEN),
    ):
        arrow(left, (value.real, value.imag), label, colour)
    plane(right, r"$e^{i\theta}$ lies on the unit circle", -1.5, 1.5, ("real part", "imaginary part"))
    right.plot(*UNIT_CIRCLE, color=GREY)
    for value, label in ((1, "0"), (1j, "π/2"), (-1, "π"), (-1j, "3π/2")):
        right.plot(value.real, value.imag, "ko")
        right.annotate(f"θ = {label}", (value.real, value.imag), (4, 5), textcoords="offset points")
    arrow(right, (np.cos(0.7), np.sin(0.7)), r"$e^{i\theta}$", BLUE)
    right.plot(*0.3 * UNIT_CIRCLE[:, TURN <= 0.7], color=BLUE)
    right.text(0.35, 0.08, "θ", color=BLUE)


def slope_and_gradient(path: np.ndarray) -> None:
    left, right = panels(2, 3.4)
    x = np.linspace(0, 5, 60)
    left.plot(x, x**2, label="$f(x) = x^2$")
    left.plot(x, 9 + 6 * (x - 3), "--", color=RED, label="tangent at 3, slope 6")
    left.plot(3, 9, "ko")
    left.set(title="A derivative is a slope", xlabel="x", ylabel="f(x)", ylim=(-1, 25))
    left.legend()
    a, b = np.meshgrid(np.linspace(-3, 4.5, 80), np.linspace(-2.5, 3, 80))
    right.contour(a, b, a**2 + 2 * b**2, [0.5, 2, 6, 11, 17], colors=GREY, linewidths=0.7)
    right.plot(*path.T, "o-", color=BLUE, markersize=4, label="descent")
    arrow(right, path[0] + 0.25 * path[0] * [2, 4], "uphill", RED, tail=path[0])
    right.set(title="Contours of $a^2 + 2b^2$", xlabel="a", ylabel="b", aspect="equal")
    right.legend(loc="lower left")


def bell(x: np.ndarray, mean: float, spread: float) -> np.ndarray:
    return np.exp(-0.5 * ((x - mean) / spread) ** 2) / (spread * np.sqrt(2 * np.pi))


def densities(heights: np.ndarray) -> None:
    left, right = panels(2, 3.0)
    x = np.linspace(1.3, 2.1, 200)
    left.hist(heights, np.arange(1.3, 2.11, 0.05).tolist(), density=True, color=GREY, alpha=0.6)
    left.set(title=f"{len(heights):,} made-up heights, in bars of total area 1")
    right.fill_between(x, bell(x, 1.7, 0.1), where=abs(x - 1.7) <= 0.1, color=BLUE, alpha=0.3)
    right.set(title="The area from 1.6 to 1.8 is a probability")
    for axes in (left, right):
        axes.plot(x, bell(x, 1.7, 0.1), color=BLUE)
        axes.set(xlabel="height (m)", ylabel="density (per m)", ylim=(0, 4.5))


def clouds(covariances: list[float]) -> None:
    rng = np.random.default_rng(0)
    for axes, covariance in zip(panels(len(covariances), 2.9), covariances, strict=True):
        points = rng.multivariate_normal([0, 0], [[1, covariance], [covariance, 1]], 250)
        axes.plot(*points.T, ".", color=BLUE, markersize=3)
        plane(axes, f"covariance {covariance:g}".replace("-", "−"), -3.5, 3.5)


def eigenvectors(matrix: np.ndarray) -> None:
    left, right = panels(2, 3.6)
    plane(left, "Rings before C, arrows after", -2, 4)
    for vector, label, colour in (((1, 1), "× 3", BLUE), ((1, -1), "× 1", RED), ((1, 0), "turned", GREEN)):
        arrow(left, matrix @ vector, label, colour)
        left.plot(*np.outer(vector, [0, 1]), "--o", color=colour, markevery=[1], fillstyle="none")
    plane(right, "A cloud whose covariance matrix is C", -5, 5)
    right.plot(
        *np.random.default_rng(1).multivariate_normal([0, 0], matrix, 300).T, ".", color=GREY, markersize=2.5
    )
    for direction, variance, colour in (((1, 1), 3, BLUE), ((1, -1), 1, RED)):
        arrow(right, 2 * np.sqrt(variance / 2) * np.array(direction), f"λ = {variance}", colour)
