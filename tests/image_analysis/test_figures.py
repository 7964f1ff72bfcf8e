"""Each figure's point and the numbers in the prose, on the notebook's own variables."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from course import datasets
from course.image_analysis import scenes
from course.image_processing.shake import psnr
from tests.support.notebooks import prose

SEEDS = range(4)


def says(*phrases):
    return all(phrase in prose("04_image_analysis") for phrase in phrases)


def count(mask):
    return ndimage.label(mask)[1]


def coins_found(mask):
    areas = np.bincount(ndimage.label(mask)[0].ravel())[1:]
    return np.sum((areas > 700) & (areas < 3500))


def test_4_1_the_saucer_is_bright_only_in_red(run):
    red, green, blue = run.coffee[230, 150]
    assert red > 150 > 50 > max(green, blue)
    assert datasets.photograph("coins").size == 116_352 and says("116,352 numbers")


def test_4_2_uint8_wraps_where_floats_clip(run):
    assert (run.wrapped[run.coffee == 200] == 44).all()
    assert (run.brighter >= run.coffee / 255).all() and np.mean(run.wrapped < run.coffee) > 0.2


def test_png_keeps_every_number_and_jpeg_changes_most(run):
    (png_size, png_changed), (jpeg_size, jpeg_changed) = run.saved.values()
    assert png_changed == 0 and jpeg_changed > 0.5 and jpeg_size < png_size / 5


def test_the_loader_turns_photographs_and_passes_over_strays(run, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "turned.JPEG", exif=exif)
    Image.new("RGBA", (5, 6)).save(tmp_path / "clear.png")
    (tmp_path / "._turned.JPEG").write_bytes(b"what macOS leaves in a zip")
    shapes = {name: picture.shape for name, picture in run.read_folder(tmp_path).items()}
    assert shapes == {"turned.JPEG": (40, 20, 3), "clear.png": (6, 5, 3)}
    assert list(map(np.shape, run.album.values())).count((303, 384, 3)) == 1 and len(run.album) == 2


def test_4_3_and_4_6_joints_vanish_when_dropped_and_not_when_filtered(run):
    def faintest_stretch(small):
        """Of an upright joint near column 25, over eight rows."""
        joint = small[:, 24:28].max(axis=1) - np.median(small)
        return np.convolve(joint, np.ones(8) / 8, "valid").min()

    assert 2 * faintest_stretch(run.dropped) < faintest_stretch(run.averaged)
    assert 2 * faintest_stretch(run.dropped) < faintest_stretch(run.filtered_first)
    assert run.averaged.max() < run.dropped.max()


def test_4_4_nine_cycles_have_the_samples_of_one(run):
    assert np.allclose(run.samples, np.cos(2 * np.pi * np.arange(10) / 10))
    assert np.allclose(*np.cos(2 * np.pi * np.outer([23, 3], np.arange(10)) / 10))


def test_4_5_dropping_folds_the_outside_into_the_square(run):
    outside = run.wall.var() - run.low_passed.var()
    assert outside > 0.4 * run.wall.var()
    assert (run.dropped - run.filtered_first).var() == pytest.approx(outside, rel=0.15)
    assert np.allclose(
        run.decibels(run.filtered_first)[1:, 1:], run.decibels(run.wall)[225:288, 225:288], atol=0.1
    )


def test_4_7_the_two_noises_are_as_described(run):
    assert (run.grainy - run.cat).std() == pytest.approx(0.1, abs=0.002)
    assert np.mean(run.speckled != run.cat) == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize("seed", SEEDS)
def test_4_8_and_4_9_each_filter_wins_on_its_own_noise_at_its_best_width(run, seed):
    def best(noise):
        noisy = scenes.spoilt(run.cat, noise, 0.1, seed)
        gaussian = {sigma: psnr(run.smooth(noisy, sigma), run.cat) for sigma in (0.5, 1, 1.4, 1.8, 2.4, 4)}
        median = {size: psnr(run.median_filter(noisy, size), run.cat) for size in (3, 5, 7)}
        widths = max(gaussian, key=gaussian.get), max(median, key=median.get)
        return widths, max(gaussian.values()) - max(median.values())

    (grain_widths, grain_lead), (salt_widths, salt_lead) = map(best, scenes.NOISES)
    assert grain_widths == (1.4, 5) and 0.5 < grain_lead < 2
    assert salt_widths == (1.8, 3) and salt_lead < -4


def test_the_worked_kernel_and_median(run):
    assert run.gaussian_kernel(1, 1).round(3).tolist() == [0.274, 0.452, 0.274] and says("0.274,\\ 0.452")
    row = np.array([[10, 10, 250, 10, 10, 70, 70, 70]])
    for filtered in (run.median_filter(row, 3), ndimage.uniform_filter(row, 3, mode="nearest")):
        assert says(" | ".join(map(str, filtered[0])))


def test_4_10_the_notch_beats_the_gaussian(run):
    _, gaussian, notch = (psnr(image, run.cat) for image in run.unstriped.values())
    assert notch > 50 > 26 > gaussian and run.cat.size == 38_400


def test_4_11_smoothing_leaves_the_six_rims_standing_out(run):
    raw, smoothed = (abs(slope) / abs(slope).max() for slope in run.slopes.values())
    assert count(smoothed > 0.25) == 6 < count(raw > 0.25)


def test_4_12_sobel_on_a_corner_and_a_ramp(run):
    assert run.corner_cols[-1].tolist() == [0, 4, 4, 0] and not run.corner_rows[-1].any()
    assert run.sobel(np.tile(np.arange(5), (3, 1)))[1][1, 2] == 8


def test_4_13_the_gradient_points_into_a_coin_and_measures_a_steps_height(run):
    down, across = run.d_rows[10:62, 35], run.d_cols[37, 5:62]
    assert down.argmax() < down.argmin() and across.argmax() < across.argmin()
    step = np.tile(0.2 * (np.arange(80) >= 40), (5, 1))
    for sigma in (1.5, 3, 6):
        assert run.gradient(step, sigma)[1].max() == pytest.approx(0.2, rel=0.15)


def test_4_14_thinning_leaves_crests(run):
    ridge = np.tile([1.0, 4, 6, 3, 1], (3, 1))
    assert run.thin(0 * ridge, ridge)[1].round(6).tolist() == [0, 0, 6, 0, 0]
    assert np.sum(run.crests > 0.1) < np.sum(run.strength > 0.1) / 3


def test_4_15_and_4_16_hysteresis_closes_the_rims_without_the_clutter(run):
    assert run.ridge[run.linked].tolist() == [9, 4, 4, 3]

    def enclosed(edges):
        return count(ndimage.binary_opening(ndimage.binary_fill_holes(edges), np.ones((9, 9))))

    assert enclosed(run.crests > run.high) <= 3 and enclosed(run.canny_edges) == 6
    assert run.canny_edges.sum() < 0.65 * np.sum(run.crests > run.low)


def test_4_17_the_scale_decides_which_edges_exist(run):
    coins = ndimage.binary_fill_holes(run.by_scale["σ = 5"])
    inside, rims = ndimage.binary_erosion(coins, iterations=5), ndimage.binary_dilation(run.by_scale["σ = 5"])
    fine, middle, coarse = run.by_scale.values()
    assert count(inside) == 6 and fine[inside].sum() > 300 and not middle[inside].any()
    assert rims[coarse].mean() < 0.4


def test_4_18_and_4_19_otsus_threshold_lies_in_the_valley(run):
    assert [coins_found(run.middle_rows > t) == 12 for t in (70, 115, 180, run.t)] == [
        False,
        True,
        False,
        True,
    ]
    counts = ndimage.uniform_filter1d(np.bincount(run.middle_rows.ravel()), 9)
    assert abs(60 + counts[60:170].argmin() - run.t) < 8


def test_the_table_for_otsu_and_fishers_ratio(run):
    pixels = np.array([1, 1, 1, 3, 7, 11])
    for t in (1, 3, 7):
        dark, bright = pixels[pixels <= t], pixels[pixels > t]
        between = len(dark) * len(bright) / 36 * (dark.mean() - bright.mean()) ** 2
        within = (len(dark) * dark.var() + len(bright) * bright.var()) / 6
        assert f"| {between:.3g} | {within:.2f} |" in prose("04_image_analysis").replace("*", "")
        assert between + within == pytest.approx(14.33, abs=0.005)
    levels = run.middle_rows.ravel()

    def fisher(t):
        within = sum(part.size * part.var() for part in (levels[levels <= t], levels[levels > t]))
        return (levels.size * levels.var() - within) / within

    assert max(range(40, 200), key=fisher) == run.t


def test_4_20_only_a_local_threshold_frees_all_coins(run):
    assert coins_found(run.local_mask) == 24 and coins_found(run.global_mask) < 24
    truth = run.clean
    assert min(np.mean((run.coins > t) != truth) for t in range(60, 180)) > 2 * np.mean(
        run.local_mask != truth
    )


def test_4_22_and_4_24_the_small_masks(run):
    assert np.argwhere(run.eroded).tolist() == [[2, 2], [2, 3]] and run.dilated[run.blob].all()
    assert run.piece_labels.tolist() == [[1, 0, 1, 0, 0, 2], [1, 0, 1, 0, 3, 0], [1, 1, 1, 0, 3, 0]]


def test_4_21_4_23_and_4_25_cleaning_leaves_24_solid_coins(run):
    assert count(run.mask) > 60 and count(~run.mask) > 60
    assert count(run.closed) > count(run.clean) == len(run.areas) == 24 and count(~run.clean) == 1
    assert [round(run.diameters.min()), round(run.diameters.max())] == pytest.approx([36, 63], abs=1)


def test_4_26_touching_coins_are_undercounted(run):
    assert (run.joined.max(), run.cores.max()) == (3, 6)
    assert np.sum(run.cores > 0) < np.sum(run.heap) / 2


@pytest.mark.parametrize("seed", SEEDS)
def test_4_27_and_4_28_a_few_colours_stand_for_all(run, seed):
    assert len(np.unique(np.uint8(255 * run.sample) // 32, axis=0)) < 8**3 / 8
    scores = [psnr(run.painted(run.sample, run.kmeans(run.sample, k, seed)), run.sample) for k in (2, 4, 16)]
    assert scores == sorted(scores) and scores[-1] > 27


def test_the_table_for_kmeans(run):
    X, centres = np.array([[0.0], [2], [4], [10], [12]]), np.array([[0.0], [3]])
    for _ in range(4):
        cost, centres = run.cost(X, centres), run.kmeans_step(X, centres)[1]
        assert says(f"| {cost:.3g} | {centres[0, 0]:.3g} and {centres[1, 0]:.3g} |")


def test_4_29_starts_come_to_rest_at_different_costs(run):
    for end in (run.ends[0], run.ends[-1]):
        assert np.allclose(run.kmeans_step(run.its_sample, end)[1], end)
    assert run.cost(run.its_sample, run.ends[-1]) > 1.05 * run.cost(run.its_sample, run.ends[0])
    for first in (10, 20):
        costs = [run.cost(run.its_sample, run.kmeans(run.its_sample, 4, first + seed)) for seed in range(10)]
        assert max(costs) > 1.05 * min(costs)


def test_4_30_and_4_31_a_block_needs_few_of_the_orthonormal_patterns(run):
    assert np.allclose(run.C @ run.C.T, np.eye(8))
    assert (run.dct_matrix(2) @ [100, 104]).round(1).tolist() == [144.2, -2.8] and says("144.2 \\\\ -2.8")
    assert (run.C @ run.block @ run.C.T)[0, 0] == pytest.approx(8 * run.block.mean())
    assert np.count_nonzero(run.stored_block) < 16 and (run.block_again - run.block).std() < 5


def test_4_32_a_larger_step_rings_and_then_blocks(run):
    fine, middle, coarse = (run.compress(run.camera, step)[1][64:144, 136:216] for step in (10, 60, 200))
    truth = run.camera[64:144, 136:216]
    sky = ndimage.binary_erosion(truth > 190, iterations=2)
    assert (middle - truth)[sky].max() > 20 > (fine - truth)[sky].max()
    jumps = abs(np.diff(coarse))
    assert jumps[:, 7::8].mean() > 2 * np.delete(jumps, np.s_[7::8], axis=1).mean()


def test_4_33_the_dct_saves_bits_as_real_jpeg_does(run):
    dct, jpeg, pixels = (np.interp(35, *np.transpose(curve[::-1])[::-1]) for curve in run.curves.values())
    assert dct < 1 and pixels > 3 and dct < jpeg < 1.4 * dct
    assert run.bits_per_pixel(np.repeat([0, 0, 1, -1], 64)) == 1.5


def test_the_libraries_agree(run):
    assert run.same_gaussian and run.same_median and run.agreement > 0.9
    assert np.array_equal(run.library_mask, run.local_mask)
    assert [region.area for region in run.regions] == run.areas.tolist()
    assert run.library_cost == pytest.approx(run.cost(run.its_sample, run.ends[0]), rel=0.01)
