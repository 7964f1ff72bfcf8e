import asyncio
import json

import numpy as np
import pytest
from matplotlib.colors import ListedColormap

from course import COURSE
from course.explore import Explorer, new_figure, slider
from grader.explore.controls import SYNC_DELAY_SECONDS
from grader.explore.painter import Painter
from grader.notebooks import catalogue
from tests.support.notebooks import running


def one_line(height, limit):
    figure = new_figure()
    figure.set_layout_engine("none")
    axes = figure.add_subplot(xlim=(0, limit), ylim=(0, 5), title=f"height {height}")
    axes.plot([0.5, 1], [1, height])
    return figure, axes


def test_a_quick_redraw_equals_a_fresh_one_also_when_the_limits_move():
    figure, axes = one_line(1, 2)
    painter = Painter(figure)
    painter.paint()
    for height, limit in [(3, 2), (3, 2), (3, 2), (2, 2), (4, 9), (4, 9), (4, 2)]:
        if axes.lines[0].get_ydata()[1] != height:
            axes.lines[0].set_ydata([1, height])
        axes.set(xlim=(0, limit), title=f"height {height}")
        np.testing.assert_array_equal(painter.paint(), Painter(one_line(height, limit)[0]).paint())


def test_presses_and_drags_that_arrive_together_each_count_once():
    figure, axes = one_line(1, 2)
    seen = []
    explorer = Explorer(figure, lambda: "", {}, "alt", on_pointer=seen.append)
    press, at = (
        (axes.transData - figure.transFigure).transform(point).tolist() for point in [(1, 1), (1.5, 9)]
    )
    drag, click = {"id": 1, "press": press, "at": at}, {"id": 2, "press": press, "at": press}
    explorer.screen.gestures = json.dumps([drag])
    explorer.screen.gestures = json.dumps([drag, click, click | {"id": 3}])
    steps = [(pointer.x, pointer.y, pointer.first) for pointer in seen]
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


@pytest.mark.parametrize("colours", ["gray", "RdBu_r", ListedColormap(["red", "green", "blue"])])
@pytest.mark.parametrize("dtype", [float, np.float32, np.uint8, bool])
def test_a_picture_gets_the_colours_that_matplotlib_gives_it(colours, dtype):
    levels = np.array([[0, 1, 2, 3], [4, 5, 9, 255]]).astype(dtype)
    if levels.dtype.kind == "f":
        levels[0, :3] = -7, np.nan, np.inf
    figure = new_figure(1)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), frame_on=False)
    image = axes.imshow(levels, colours, vmin=1, vmax=5, interpolation="nearest", aspect="auto")
    image.cmap = image.cmap.with_extremes(under="cyan", over="yellow", bad="pink")
    centres = np.asarray(Painter(figure).paint())[25::50, 105::210]
    np.testing.assert_array_equal(centres, image.to_rgba(image.get_array(), bytes=True)[..., :3])


def test_sliders_follow_a_drag_after_its_pictures_and_end_at_its_last_step():
    figure, axes = one_line(1, 2)
    across, sent = slider("x", 0, 9, 0), []

    def on_pointer(pointer):
        across.value = pointer.x

    explorer = Explorer(figure, lambda x: f"at {x}", {"x": across}, "alt", on_pointer=on_pointer)
    across._send = lambda message, buffers=None: sent.append(message["state"])

    async def drag():
        for x in (1, 2, 3):
            explorer.point(axes, x, 0, first=x == 1)
        assert (explorer.screen.readout, sent) == ("at 3", [])
        await asyncio.sleep(2 * SYNC_DELAY_SECONDS)

    asyncio.run(drag())
    assert sent == [{"value": 3}]
    across.value = 7
    assert sent[1:] == [{"value": 7}]


@pytest.mark.parametrize("is_continuous", [True, False])
def test_a_slider_is_not_continuous_while_the_page_takes_in_a_value(is_continuous):
    across, sent = slider("x", 0, 9, 0, step=0.1), []
    across.continuous_update = is_continuous
    across._send = lambda message, buffers=None: sent.append(message["state"])
    across.value = 1.32
    assert sent == [{"value": 1.32, "continuous_update": False}, {"continuous_update": is_continuous}]
    assert across.get_state()["continuous_update"] == is_continuous
    # Whatever the page then reports is the learner's move, however small.
    across.set_state({"value": 1.3})
    assert across.value == 1.3
