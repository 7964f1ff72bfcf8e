"""Each figure's point, the numbers in the prose, and the explorers, on the notebook's own variables."""

import re

import nbformat
import numpy as np
import pytest

from course import COURSE
from course.image_processing import shake
from course.image_processing.explorers.restoration import ALREADY_SHAKEN, SIMULATE
from course.image_processing.shake import aligned, psnr
from grader.notebooks import catalogue
from tests.support.explorers import borrowed, move, shown, upload
from tests.support.notebooks import empty_notebook, prose, running

CHAPTER = "01_image_processing"


@pytest.fixture(scope="module")
def run():
    with running(CHAPTER) as finished:
        yield finished


def says(*phrases):
    return all(phrase in prose(CHAPTER) for phrase in phrases)


def peaks(levels, count):
    places = np.unravel_index(np.argsort(levels, axis=None)[-count:], levels.shape)
    return {(u - levels.shape[0] // 2, v - levels.shape[1] // 2) for u, v in zip(*places, strict=True)}


def scores(images, truth):
    return [psnr(image, truth) for image in images.values()]


def test_convolution_stamps_the_psf_and_darkens_the_rim(run):
    assert run.stamped.tolist() == [[1, 2, 0, 0], [3, 4, 2, 4], [0, 0, 6, 8]]
    assert run.averaged[0].mean() < run.face[0].mean() / 4
    assert abs(np.diff(run.averaged[4:-4, 4:-4])).mean() < abs(np.diff(run.face)).mean() * 0.7
    assert np.allclose(run.differences[:, 1:-1], np.diff(run.face))


def test_10_1_sky_rows_are_bright_only_at_both_edges(run):
    sky, middle = run.row_db[:60], np.s_[128:384]
    assert min(sky[:, 1].mean(), sky[:, -1].mean()) > sky[:, middle].mean() + 25
    assert run.row_db[450, middle].mean() - run.row_db[30, middle].mean() == pytest.approx(30, abs=3)
    assert says("about 30 dB above the sky")
    assert np.allclose(run.both_dfts, np.fft.fft2(run.camera))


def test_the_four_by_four_example_and_its_inverse(run):
    assert np.allclose(run.tiny_dft, np.fft.fft2(run.tiny))
    assert np.allclose([run.tiny_rows[0, 1], run.tiny_dft[0, 0]], [3 + 1j, 26])
    assert says("= 3 + i$", "is 26, the sum")
    assert np.allclose(run.tiny_again, run.tiny)
    assert abs(run.round_trip - run.piece).max() < 1e-12


def test_phases_keep_the_outlines_and_magnitudes_do_not(run):
    def outline_match(image):
        return np.corrcoef(np.diff(image).ravel(), np.diff(run.camera).ravel())[0, 1]

    assert outline_match(run.only_phase) > 0.6 > 0.05 > abs(outline_match(run.no_phase))


def test_10_2_is_centred_and_symmetric_about_a_point_not_a_mirror(run):
    assert run.corner_db.argmax() == 0
    assert peaks(run.centred_db, 1) == {(0, 0)}
    inner = run.centred_db[1:, 1:]
    assert np.allclose(inner, inner[::-1, ::-1])
    assert abs(inner - inner[:, ::-1]).mean() > 3


def test_10_3_has_one_dot_on_each_side(run):
    assert peaks(run.stripes_db, 2) == {(0, -8), (0, 8)}
    assert (run.stripes_db > -100).sum() == 2


def test_two_frequencies_give_four_leaking_peaks(run):
    assert peaks(run.plaid_db, 4) == {(u, v) for u in (-10, 10) for v in (-26, 26)}
    assert (run.plaid_db > run.plaid_db.max() - 40).sum() > 100
    assert (run.spectrum_db(run.two_frequency_image(512, 10 / 512, 26 / 512)) > 0).sum() == 4


def test_10_4_the_ghost_edges_are_where_the_arrow_points(run):
    slope = np.convolve(np.diff(run.shaken[30:55].mean(axis=0)), np.ones(5), "same")[200:250]
    assert [200 + slope.argmax(), 200 + slope.argmin()] == pytest.approx([210, 240], abs=1.5)
    assert run.shaken.shape == (480, 640)


def test_rounding_alone_ruins_plain_division(run):
    assert psnr(run.from_unrounded, run.books) > 35
    assert psnr(run.from_rounded, run.books) < 8


def test_10_5_each_filter_beats_the_one_before_and_restores_the_lettering(run):
    assert (np.diff(scores(run.restored, run.books)) > 0.5).all()
    strokes = [np.diff(image).ravel() for image in (run.books, *run.restored.values())]
    shaken, *restored = np.corrcoef(strokes)[0, 1:]
    assert shaken < 0.2 and min(restored) > 0.5


def test_only_h_plus_eps_misses_the_ideal_gain_and_it_is_erratic(run):
    blur = abs(np.fft.rfft(run.line[0]))
    assert blur[[400, 800]].max() < 1e-12
    inverse, pseudoinverse, wiener = (np.median(abs(gain * blur - 1)[:1000]) for gain in run.gains.values())
    assert inverse > 0.2 and pseudoinverse < 1e-9 and wiener < 0.05
    assert run.by_eps[0.02] < min(run.by_eps[0.005], run.by_eps[0.05]) - 2


def test_only_the_right_taper_restores(run):
    right, *wrong = scores(run.by_taper, run.books)
    assert right > max(wrong) + 10


def test_defocus_is_undone_although_it_weakens_the_fast_waves_of_both_directions(run):
    assert run.disc[0, 0] == run.disc[-6, 0] == run.disc[0, 6] > 0 == run.disc[7, 0]
    assert psnr(run.refocused, run.books) > psnr(run.defocused, run.books) + 5
    gain = abs(np.fft.fft2(run.disc))
    assert max(gain[200:280, 0].max(), gain[0, 270:370].max()) < 0.06


def test_equal_taps_erase_whole_cycles_but_not_the_flat_wave():
    gains = abs(np.fft.fft(np.full(5, 1 / 5), 20))
    assert np.flatnonzero(gains < 1e-12).tolist() == [4, 8, 12, 16] and gains[0] == pytest.approx(1)


def test_the_wiener_gain_is_the_best_in_the_tiny_case_and_with_a_phase(run):
    X, W = np.array([2, 2, -2, -2]), np.array([1, -1, 1, -1])
    for G in (2, 0, 1):
        errors = G * (X / 2 + W) - X
        assert says(f"| {' | '.join(f'{e:g}' for e in errors)} | {np.mean(errors**2):g} |".replace("-", "−"))
    tried = np.add.outer(np.arange(-20, 21), 1j * np.arange(-20, 21)).reshape(-1, 1) / 10
    for H, best in ((0.5, 1), (0.5j, -1j), (0.3 + 0.4j, 0.6 - 0.8j)):
        mean_squares = np.mean(abs(tried * (H * X + W) - X) ** 2, axis=1)
        assert np.allclose([tried[mean_squares.argmin(), 0], np.conj(H) / (abs(H) ** 2 + 1 / 4)], best)


def test_a_cropped_blur_gets_worse_unless_it_is_mirrored(run):
    shaken, plain, mirrored = scores(run.by_border, run.scene[run.window])
    assert plain < shaken < mirrored - 5


def test_the_real_clock_is_shaken_by_37_pixels_and_comes_out_round(run):
    def bright_stretch(profile):
        wall = np.linspace(profile[:10].mean(), profile[-10:].mean(), len(profile))
        outside = np.flatnonzero(profile < wall + 0.02)
        return outside[outside > 100].min() - outside[outside < 100].max()

    height = bright_stretch(run.clock[55:255, 201:221].mean(axis=1))
    shaken, restored = (
        bright_stretch(x[145:165, 111:311].mean(axis=0)) for x in (run.clock, run.clock_restored)
    )
    rows = np.diff(run.clock[100:210]) * np.hanning(399)
    cepstrum = np.fft.irfft(np.log(abs(np.fft.rfft(rows, 1024)).mean(axis=0)))
    assert 20 + cepstrum[20:60].argmin() == pytest.approx(37, abs=1)
    assert restored == pytest.approx(height, abs=4) and shaken > height + 20
    assert run.clock_divided.std() > 5 * run.clock.std()


def test_the_tables_worked_by_hand(run):
    assert np.allclose(np.fft.fft([2, 2, 0, 0]), 4 * np.array([1, (1 - 1j) / 2, 0, (1 + 1j) / 2]))
    assert np.sum(abs(np.fft.fft([2, 2, 0, 0])) ** 2) == pytest.approx(32) and says("2+2i)$, to 32")
    step = run.richardson_lucy_step(*catalogue.declared(COURSE, CHAPTER)["richardson_lucy_step"].example)
    assert np.allclose(step, [[5, 1.5, 0, 1.5]]) and says("| new guess | 5 | 1.5 | 0 | 1.5 |")
    assert run.heq(np.uint8([[0, 1, 1], [2, 3, 3]])).tolist() == [[43, 128, 128], [170, 255, 255]]


def test_richardson_lucy_improves_with_the_true_psf(run):
    assert (np.diff(scores(run.steps, run.sharp)) > 2).all()


def test_alternating_sharpens_from_the_right_support_but_does_not_learn_the_psf(run):
    shaken = psnr(aligned(run.blurred, run.sharp), run.sharp)
    right, longer, shorter, square = (psnr(x, run.sharp) for x, _, _ in run.by_support.values())
    assert right > shaken + 3 and max(longer, shorter) < shaken + 1 and square < shaken - 3
    _, found, start = run.control["alternating"]
    assert shake.psf_error(found, run.true_psf) == pytest.approx(
        shake.psf_error(start, run.true_psf), abs=0.02
    )
    assert psnr(run.control["frozen"][0], run.sharp) == pytest.approx(right, abs=0.1)


def test_the_two_taps_fitted_by_hand(run):
    assert (run.A.tolist(), run.b.tolist()) == ([[5, 2], [2, 5]], [4.25, 2.75])
    assert says("5h_0 + 2h_1 &= 4.25", "2h_0 + 5h_1 &= 2.75", r"h = (0.75,\ 0.25)")
    assert np.allclose(run.two_taps, [0.75, 0.25])
    assert np.allclose(np.convolve([2, 1], run.two_taps), run.edges)


def test_sparse_edges_learn_the_psf_and_its_length(run):
    for x, found, start in run.by_edges.values():
        assert psnr(x, run.sharp) > 26
        assert shake.psf_error(found, run.true_psf) < 0.12 < 0.5 < shake.psf_error(start, run.true_psf)
        assert np.count_nonzero(found) == pytest.approx(30, abs=1)


def test_10_6_the_curve_starts_straight_and_its_pieces_nearly_meet(run):
    assert np.allclose(run.decoded[:81], run.voltage[:81] / 4.5)
    assert (np.diff(run.decoded) > 0).all() and run.decoded[-1] == pytest.approx(1)
    gap = np.diff(run.bt709_encode(np.array([0.018, 0.018 + 1e-12])))[0]
    assert says(f"by {gap:.5f} in voltage")
    assert np.allclose(run.bt709_decode(run.bt709_encode(run.voltage)), run.voltage)


def test_10_7_correction_cancels_the_screen(run):
    assert np.allclose(run.corrected, run.camera)
    assert run.intensity.mean() < 0.7 * run.corrected.mean()


def test_encoding_spends_its_levels_on_the_shadows(run):
    direct, encoded = ((image == 0).mean() for image in run.stored.values())
    assert direct > 0.35 and encoded < 0.1
    levels = run.bt709_decode(np.arange(16) / 15)
    assert says(f"= {levels[1]:.3f}$")
    assert 15 * (levels[15] - levels[14]) == pytest.approx(2, abs=0.1)


def test_10_8_the_histogram_becomes_a_comb_that_is_flat_on_average(run):
    assert round(10 * (run.dusk < 100).mean()) == 9 and says("nine pixels in ten were darker than level 100")
    counts = run.histogram(run.equalized)
    assert (counts == 0).sum() > 100
    assert np.allclose(counts.reshape(4, 64).sum(axis=1) / counts.sum(), 0.25, atol=0.02)
    assert np.array_equal(run.from_library, run.equalized)
    assert np.array_equal(run.heq(run.equalized), run.equalized)


def test_10_9_level_94_maps_to_228_or_to_its_neighbours(run):
    assert says(f"{run.share[94]:.1%} of the pixels are at or below level 94", f"rounds to {run.new_level}")
    assert set(run.randomised(run.equalized, 2)[run.dusk == 94]) == {226, 227, 228, 229, 230}


def test_randomising_fills_the_gaps_between_bands(run):
    sky = np.s_[:110, 340:550]
    assert np.diff(np.unique(run.banded[sky])).max() > 15
    assert np.diff(np.unique(run.grainy[sky])).max() <= 2
    assert run.grainy[sky].mean() == pytest.approx(run.banded[sky].mean(), abs=1)


@pytest.fixture
def explorer(run, request):
    with borrowed(run, request.node.name) as found:
        yield found


def test_point_spread_turns_a_lamp_into_the_psf(explorer):
    letter = shown(explorer, 0)[3:12, 3:12] > 1e-9
    assert letter.sum() == 13 and letter[:, 0].all() and letter[-1, :5].all()
    assert np.array_equal(shown(explorer, 2)[58:67, 10:19] > 0.8, letter)
    for kind in explorer.controls["kind"].options:
        for size in (3, 11):
            move(explorer, kind=kind, size=size)
            assert shown(explorer, 0).sum() == pytest.approx(1)


def test_grating_dots_follow_the_sliders_and_the_pointer(explorer):
    move(explorer, cycles=12)
    assert peaks(shown(explorer, 1), 2) == {(0, 12), (0, -12)}
    explorer.point(explorer.figure.axes[1], -8, 6)
    assert peaks(shown(explorer, 1), 2) == {(6, -8), (-6, 8)}
    move(explorer, cycles=6.5, angle=0, whole=False)
    assert (shown(explorer, 1) > 25).sum() > 20 and "smeared" in explorer.screen.readout


def test_photo_spectrum_splits_the_picture_at_the_ring(explorer):
    frequencies, variance = move(explorer)
    assert round(frequencies) == 3 and variance > 90 and says("slowest 3%")
    low = shown(explorer, 2).copy()
    move(explorer, keep="high frequencies")
    assert np.allclose(low + shown(explorer, 2) - 0.5, shown(explorer, 0))
    explorer.point(explorer.figure.axes[1], 0.3, -0.4)
    assert explorer.controls["radius"].value == 0.5


def test_deconvolution_wants_a_larger_k_for_more_noise(explorer):
    def best_k(noise):
        return max(np.logspace(-4, -1, 11), key=lambda k: move(explorer, noise=noise, constant=k)[-1])

    assert best_k(0) < 0.001 and 0.005 <= best_k(3) <= 0.01 and says("between 0.005 and 0.01")


def test_deconvolution_restores_slanted_shake_with_the_right_length(explorer):
    for method, constant in (("pseudoinverse", 0.02), ("inverse, H + ε", 0.005), ("Wiener", 1e-3)):
        *_, shaken, restored = move(explorer, angle=35, taper=0.5, method=method, constant=constant)
        assert restored > shaken + 2
    assert move(explorer, error=3)[-1] < restored - 3


def test_deconvolution_restores_a_photo_that_is_already_shaken(explorer, run):
    explorer.controls["photo"].menu.value = "clock"
    assert explorer.controls["source"].value == ALREADY_SHAKEN
    explorer.controls["photo"].menu.value = "camera"
    assert explorer.controls["source"].value == SIMULATE
    window = np.s_[60:380, 120:360]
    taken = shake.photographed(run.scene, shake.line_psf(run.scene.shape, 21, 40, 0))[window]
    upload(explorer, np.uint8(np.round(255 * taken)))
    move(explorer, source=ALREADY_SHAKEN, length=21, angle=40, constant=3e-3)
    assert np.allclose(shown(explorer, 0), taken)
    assert psnr(shown(explorer, 1), run.scene[window]) > psnr(taken, run.scene[window]) + 3
    move(explorer, angle=-40)
    assert psnr(shown(explorer, 1), run.scene[window]) < psnr(taken, run.scene[window])


def test_blind_deconvolution_reports_progress_and_fails_on_a_short_support(explorer):
    assert move(explorer)[-1] < 0.12
    progress = []
    explorer.progress.observe(lambda change: progress.append(change.new), "value")
    move(explorer, rounds=10)
    assert progress == pytest.approx(np.arange(1, 11) / 10)
    assert move(explorer, support="20 × 1")[-1] > 0.6


def test_tone_curve_handle_follows_a_drag_and_never_adds_levels(explorer):
    axes = explorer.figure.axes[1]
    explorer.point(axes, 70, 120)
    explorer.point(axes, 130, 30, first=False)
    _, new_level, _, _, levels_before, levels_after = move(explorer)
    assert new_level == 30 and explorer.controls["midtones"].value == 0
    assert levels_after < levels_before and (np.diff(axes.lines[1].get_ydata()) >= 0).all()
    explorer.buttons["Straighten the curve"].click()
    assert np.array_equal(shown(explorer, 0), shown(explorer, 2))
    move(explorer, black=255, shadows=127, midtones=-1, highlights=-129, white=-255)
    assert np.array_equal(255 - shown(explorer, 0), shown(explorer, 2))


def test_equalization_splits_levels_only_when_randomised(explorer):
    before, after, _ = move(explorer, levels=8)
    assert after <= before == 8
    assert move(explorer, spread=30)[1] > 150


@pytest.mark.parametrize("name", ["photo_spectrum", "deconvolution", "tone_curve", "equalization"])
def test_any_photo_works_at_both_ends_of_every_slider_and_stays_in_the_figure(run, name):
    explorer = run.explorers[name]
    sliders = {key: control for key, control in explorer.controls.items() if hasattr(control, "min")}
    for pixels in (np.zeros((32, 33), np.uint8), np.uint8(255 * run.scene[:, 100:301])):
        upload(explorer, pixels)
        for end in ("min", "max"):
            move(
                explorer,
                **{key: getattr(control, end) for key, control in sliders.items() if key != "constant"},
            )
            assert "nan" not in explorer.screen.readout
    assert shown(explorer, 0).shape[0] > 2 * shown(explorer, 0).shape[1]
    for axes in explorer.figure.axes:
        box = axes.get_tightbbox()
        assert box.y0 >= -1 and box.y1 <= explorer.figure.bbox.y1 + 1


def sections():
    cells = nbformat.read(COURSE.notebooks / f"{CHAPTER}.ipynb", as_version=4).cells
    found = {"setup": []}
    current = found["setup"]
    for cell in cells:
        if cell.cell_type == "code" and not cell.id.endswith("-check"):
            current.append(cell.source)
        for heading in re.findall(r"^## (.+)", cell.source, re.MULTILINE):
            current = found.setdefault(heading, [])
    return found


@pytest.mark.parametrize("heading", [heading for heading in sections() if heading[0].isdigit()])
def test_each_untouched_section_runs_after_the_setup_alone(heading):
    with empty_notebook() as alone:
        for source in sections()["setup"] + sections()[heading]:
            alone.cell(source)
    assert alone.explorers
    assert all("stand-in" in explorer.screen.readout for explorer in alone.explorers.values())
