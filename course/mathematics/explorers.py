"""The mathematics notebook's explorer."""

import numpy as np

from course.explore import Explorer, new_figure, slider
from course.mathematics.figures import UNIT_CIRCLE, plane
from course.style import BLUE, GREY, RED

MATRIX = np.array([[2, 1], [1, 2]])


def turning_vector() -> Explorer:
    figure = new_figure(3.6)
    axes = figure.subplots()
    plane(axes, "Find where C does not turn v", -3.2, 3.2)
    axes.plot(*UNIT_CIRCLE, color=GREY, linewidth=0.6)
    axes.plot(*MATRIX @ UNIT_CIRCLE, ":", color=GREY)
    (after,) = axes.plot([], [], "-s", color=RED, markevery=[1], linewidth=3, label="Cv")
    (before,) = axes.plot([], [], "-o", color=BLUE, markevery=[1], label="v")
    figure.legend(handles=[before, after], loc="center right")

    def update(angle: int) -> str:
        v = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        mapped = MATRIX @ v
        before.set_data(*np.outer(v, [0, 1]))
        after.set_data(*np.outer(mapped, [0, 1]))
        length = np.linalg.norm(mapped)
        turn = np.degrees(np.arccos(min(v @ mapped / length, 1)))
        return f"C turns v by {turn:.0f}°, and multiplies its length by {length:.2f}."

    alt = "A vector of length 1 on a circle, and the vector on an ellipse that the matrix makes of it."
    return Explorer(figure, update, {"angle": slider("angle of v", 0, 180, 0, step=5)}, alt)
