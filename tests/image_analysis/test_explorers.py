"""What the text promises for the settings that it names."""

import numpy as np
import pytest
from scipy import ndimage

from course import COURSE, datasets
from course.image_analysis import stand_ins
from grader.authoring.sections import sections
from grader.notebooks import catalogue
from tests.support.explorers import borrowed, move, shown, upload
from tests.support.notebooks import empty_notebook

WITH_A_PHOTO = [
    "greys",
    "shrinking",
    "denoising",
    "edges",
    "thresholding",
    "counting",
    "palette",
    "compression",
]


@pytest.fixture
def explorer(run, request):
    with borrowed(run, request.node.name) as found:
        yield found


def count(mask):
    return ndimage.label(mask)[1]


def test_greys_lose_the_discs_in_the_mean(explorer):
    assert np.ptp(shown(explorer, 2)[:, :128]) + np.ptp(shown(explorer, 2)[:, 128:]) < 1e-9
    on_the_chart = move(explorer)[-2]
    assert move(explorer, photo="coffee")[-2] < on_the_chart / 5
    assert move(explorer, photo="colour chart", red=3, green=10)[-1] < 5


def test_shrinking_makes_new_rings_that_averaging_weakens(explorer):
    move(explorer, photo="rings")
    dropped, averaged = (shown(explorer, panel)[::4, ::4] for panel in (1, 2))
    assert np.allclose(dropped[:8, :8], dropped[32:40, 32:40], atol=0.01)
    assert 0 < averaged[28:36, :8].std() < dropped[28:36, :8].std() / 3


def test_denoising_wants_wider_filters_for_more_noise(explorer):
    def best_sigma(amount):
        return max((1, 1.4, 2, 3), key=lambda sigma: move(explorer, amount=amount, sigma=sigma)[1])

    assert best_sigma(0.3) > best_sigma(0.1)
    move(explorer, noise="salt and pepper", amount=0.4)
    left_by_3 = np.isin(shown(explorer, 2), (0, 1)).sum()
    move(explorer, size=5)
    assert np.isin(shown(explorer, 2), (0, 1)).sum() < left_by_3 / 10


def test_edges_close_again_with_a_low_threshold(explorer):
    def closed_rims(**values):
        move(explorer, **values)
        return count(ndimage.binary_erosion(ndimage.binary_fill_holes(shown(explorer, 2)), iterations=3))

    assert closed_rims(high=0.4, low=0.4) < 10 and closed_rims(low=0.1) >= 20
    leg = np.s_[175:235, 165:205]
    move(explorer, photo="camera", high=0.24, sigma=1)
    assert shown(explorer, 2)[leg].sum() > 40
    move(explorer, sigma=4)
    assert not shown(explorer, 2)[leg].any()


def test_thresholding_under_a_shadow_needs_the_local_mean(explorer):
    move(explorer, shadow=0.6)
    assert shown(explorer, 1)[:, -50:].mean() < 0.05 and shown(explorer, 1)[:, :50].mean() > 0.8
    move(explorer, method="local")
    assert 0.75 < shown(explorer, 1)[:, -50:].mean() < 0.97
    assert move(explorer, photo="coins", shadow=0, offset=12, window=7)[1] < move(explorer, window=55)[1] / 2


@pytest.mark.parametrize(
    ("operation", "radius", "objects", "holes"),
    [("open", 2, 4, 4), ("close", 2, 6, 0), ("close, then open", 2, 3, 0), ("close, then open", 1, 3, 0)],
)
def test_morphology_mends_the_flaws_that_the_disc_does_not_fit(explorer, operation, radius, objects, holes):
    move(explorer, operation=operation, radius=radius)
    after = shown(explorer, 1).astype(bool)
    assert (count(after), count(~after) - 1) == (objects, holes)
    has_bridge, has_crack = after[28, 63], not after[72, 63]
    assert has_bridge == (radius == 1 or "open" not in operation)
    assert has_crack == (radius == 1 or "close" not in operation)


def test_counting_finds_24_unless_the_cleaning_is_overdone(explorer):
    assert move(explorer)[0] > 40
    assert move(explorer, closing=1, opening=3)[0] == move(explorer, opening=8)[0] == 24
    assert move(explorer, opening=3, closing=6)[0] < 20 and move(explorer, closing=1, opening=13)[0] < 20
    upload(explorer, 255 - datasets.photograph("coins"))
    assert move(explorer, dark=True, opening=3)[0] == 24


def test_palette_lowers_its_cost_and_depends_on_the_start(explorer):
    costs = [move(explorer, steps=steps)[0] for steps in (0, 1, 2, 20)]
    assert costs == sorted(set(costs), reverse=True)
    ends = [move(explorer, photo="astronaut", start=start)[0] for start in range(5)]
    assert max(ends) > 1.03 * min(ends) and move(explorer, k=16)[0] < min(ends) / 3


def test_compression_errs_in_texture_and_pays_for_detail(explorer):
    error = abs(shown(explorer, 2) - 0.5)
    assert error[200:, 100:].mean() > 3 * error[:25].mean()
    assert move(explorer)[2] * 1.8 < move(explorer, photo="gravel")[2]


@pytest.mark.parametrize("name", WITH_A_PHOTO)
def test_any_photo_works_at_both_ends_of_every_slider(run, name):
    with borrowed(run, f"test_{name}") as explorer:
        sliders = {key: control for key, control in explorer.controls.items() if hasattr(control, "min")}
        for pixels in (np.zeros((32, 33), np.uint8), datasets.photograph("astronaut")[:, 100:301]):
            upload(explorer, pixels)
            for end in ("min", "max"):
                move(explorer, **{key: getattr(control, end) for key, control in sliders.items()})
                assert "nan" not in explorer.screen.readout and not explorer.screen.remark


@pytest.mark.parametrize("number", range(8))
def test_each_untouched_section_runs_after_the_setup_alone(number):
    notebook = catalogue.assignment(COURSE, "04_image_analysis").student_notebook()
    with empty_notebook() as alone:
        alone.cell(next(cell.source for cell in notebook.cells if cell.id == "setup"))
        for cell in sections(notebook)[number].cells:
            if cell.cell_type == "code" and not cell.id.endswith("-check"):
                alone.cell(cell.source)
    assert alone.explorers
    assert all("stand-in" in explorer.screen.readout for explorer in alone.explorers.values())


@pytest.mark.parametrize("shape", [(11, 11), (29, 29), (5, 21)])
def test_the_stand_ins_treat_a_large_footprint_as_scipy_does(shape):
    rng = np.random.default_rng(0)
    mask, footprint = ndimage.gaussian_filter(rng.normal(size=(200, 256)), 14) > 0, rng.random(shape) < 0.7
    np.testing.assert_array_equal(stand_ins.erode(mask, footprint), ndimage.binary_erosion(mask, footprint))
    np.testing.assert_array_equal(stand_ins.dilate(mask, footprint), ndimage.binary_dilation(mask, footprint))
