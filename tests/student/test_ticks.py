import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg

from course.explore import new_figure
from grader.student.display import lay_out
from grader.student.ticks import ticks_remembered


def awkward_figure():
    figure = new_figure(5)
    (shared, follower), (square, logarithmic) = figure.subplots(2, 2, sharex="row")
    shared.plot([1e6, 1e6 + 3], [0, 0.001])
    follower.twinx().set(ylabel="twin", ylim=(0, 12345))
    figure.colorbar(square.imshow(np.eye(3)), label="colours")
    logarithmic.set(yscale="log", ylim=(0.5, 900), xlabel="across", ylabel="up")
    return figure


def pixels(figure):
    canvas = FigureCanvasAgg(figure)
    lay_out(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())


def test_remembered_ticks_give_the_same_pixels_and_are_forgotten_afterwards():
    plain, quick = awkward_figure(), awkward_figure()
    with ticks_remembered(quick):
        np.testing.assert_array_equal(pixels(quick), pixels(plain))
    for figure in (plain, quick):
        figure.axes[0].set_yticks([0.0005], ["half"])
    np.testing.assert_array_equal(pixels(quick), pixels(plain))
