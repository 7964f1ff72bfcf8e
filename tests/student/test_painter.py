import numpy as np
import pytest

from course import COURSE
from course.explore import Explorer, new_figure
from grader.explore.painter import Painter
from grader.notebooks import catalogue
from tests.support.notebooks import running


def scene(height, limit):
    figure = new_figure()
    figure.set_layout_engine("none")
    axes = figure.add_subplot(xlim=(0, limit), ylim=(0, 5), title=f"height {height}")
    axes.plot([0.5, 1], [1, height])
    return figure, axes


def test_a_quick_redraw_equals_a_fresh_one_also_when_the_limits_move():
    figure, axes = scene(1, 2)
    painter = Painter(figure)
    painter.paint()
    for height, limit in [(3, 2), (3, 2), (3, 2), (2, 2), (4, 9), (4, 9), (4, 2)]:
        if axes.lines[0].get_ydata()[1] != height:
            axes.lines[0].set_ydata([1, height])
        axes.set(xlim=(0, limit), title=f"height {height}")
        np.testing.assert_array_equal(painter.paint(), Painter(scene(height, limit)[0]).paint())


def test_presses_and_drags_that_arrive_together_each_count_once():
    figure, axes = scene(1, 2)
    seen = []
    explorer = Explorer(figure, lambda: "", {}, "alt", on_pointer=seen.append)
    press, at = (
        (axes.transData - figure.transFigure).transform(point).tolist() for point in [(1, 1), (1.5, 9)]
    )
    drag, click = {"id": 1, "press": press, "at": at}, {"id": 2, "press": press, "at": press}
    explorer.screen.gestures = [drag]
    explorer.screen.gestures = [drag, click, click | {"id": 3}]
    steps = [(event.x, event.y, event.first) for event in seen]
    np.testing.assert_allclose(steps, [(1, 1, 1), (1.5, 5, 0), (1, 1, 1), (1, 1, 1)])


@pytest.mark.slow
@pytest.mark.parametrize("chapter", catalogue.chapter_names(COURSE))
def test_no_explorer_leaves_a_stale_artist_on_the_screen(chapter):
    with running(chapter) as run:
        for name, explorer in run.explorers.items():
            for label, control in explorer.controls.items():
                explorer.refresh()  # now everything counts as standing still
                if hasattr(control, "options"):
                    control.index = (control.index + 1) % len(control.options)
                elif isinstance(control.value, bool):
                    control.value = not control.value
                elif hasattr(control, "min"):
                    control.value = control.value * 0.7 if control.value else control.max
                shown = np.asarray(explorer.picture, dtype=int)
                for artist in explorer.figure.findobj():
                    artist.stale = True
                assert abs(shown - np.asarray(explorer._painter.paint())).max() < 8, (name, label)
