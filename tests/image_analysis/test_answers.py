"""Library calls that would defeat an exercise, and typical slips in the problems."""

from functools import cache

import numpy as np
import pytest

from course import COURSE
from grader.checks import values
from grader.checks.calling import caller
from grader.checks.verdict import judge
from grader.notebooks import catalogue
from grader.problem.edition import practice_edition
from grader.problem.form import read_answer
from grader.problem.judging import judged

EXERCISES = catalogue.declared(COURSE, "04_image_analysis")
# Centroids of two objects in the mask of variant 1 of count_the_cells.
A_PAIR, A_SMALL_CELL = (132.0, 291.3), (48.7, 357.8)


@pytest.mark.parametrize(
    ("name", "module", "call"),
    [
        ("to_grey", "PIL.Image", "fromarray(rgb).convert('L')"),
        ("downsample", "skimage.transform", "downscale_local_mean(image, factor)"),
        ("downsample", "PIL.Image", "fromarray(image.astype('f')).reduce(factor)"),
        ("gaussian_kernel", "scipy.signal.windows", "gaussian(2 * radius + 1, sigma)"),
        ("median_filter", "scipy.ndimage", "percentile_filter(image, 50, size, mode='nearest')"),
        ("median_filter", "scipy.signal", "medfilt2d(image, size)"),
        ("sobel", "skimage.filters", "sobel_h(image)"),
        ("hysteresis", "skimage.filters", "apply_hysteresis_threshold(magnitude, low, high)"),
        ("otsu_threshold", "skimage.filters", "threshold_multiotsu(image, 2)"),
        ("erode", "scipy.ndimage", "minimum_filter(mask, footprint=footprint, mode='constant')"),
        ("dilate", "skimage.morphology", "dilation(mask, footprint)"),
        ("label_objects", "skimage.measure", "label(mask, connectivity=1)"),
        ("measure_objects", "skimage.measure", "regionprops(labels)"),
        ("kmeans_step", "sklearn.cluster", "KMeans(len(centres), init=centres, max_iter=1).fit(X)"),
        ("dct_matrix", "scipy.fftpack", "dct(np.eye(n), axis=0, norm='ortho')"),
    ],
)
def test_a_library_that_does_the_job_is_refused(name, module, call):
    exercise, namespace = EXERCISES[name], {"np": np}
    exec(f"import {module} as library\n{exercise.source_parts()[0]}\n    return library.{call}", namespace)
    assert judge(exercise.practice, caller(exercise.spec, namespace)).status == "forbidden"


@cache
def worked(name):
    edition = practice_edition(COURSE, name)
    return edition.hook("problem").solve(edition.variant(1)).answer


def in_pixels(answer, power):
    pixel_size = practice_edition(COURSE, "count_the_cells").variant(1).pixel_size
    return answer | {"mean_area": answer["mean_area"] / pixel_size**power}


@pytest.mark.parametrize(
    ("name", "slip", "share", "diagnosis"),
    [
        ("count_the_stripes", lambda a: a | {"seen": a["seen"][::-1]}, 0.75, "wrong order"),
        ("count_the_stripes", lambda a: a | {"seen": np.subtract([64, 63], a["seen"])}, 0.75, "negative"),
        ("count_the_stripes", lambda a: a | {"stripes": a["stripes"] + 64}, 0.25, "would show as"),
        ("count_the_cells", lambda a: a | {"cells": a["cells"] - 5}, 0.5, "touching"),
        ("count_the_cells", lambda a: in_pixels(a, 2), 0.75, "number of pixels"),
        ("count_the_cells", lambda a: in_pixels(a, 1), 0.75, "square"),
        ("count_the_cells", lambda a: a | {"mean_area": a["mean_area"] / 8}, 0.75, "erosion"),
        ("count_the_cells", lambda a: a | {"largest": a["largest"][::-1]}, 0.75, "row first"),
        ("count_the_cells", lambda a: a | {"cells": a["cells"] + 1}, 0.5, "as two"),
        ("count_the_cells", lambda a: a | {"largest": A_PAIR}, 0.75, "two cells that touch"),
        ("count_the_cells", lambda a: a | {"largest": A_SMALL_CELL}, 0.75, "another cell is larger"),
        ("count_the_cells", lambda a: a | {"largest": (0, 0)}, 0.75, "any cell"),
        ("count_the_cells", lambda a: in_pixels(a, 2) | {"largest": A_PAIR}, 0.5, "number of pixels"),
        ("count_the_cells", lambda a: in_pixels(a, 2) | {"largest": A_PAIR[::-1]}, 0.5, "row first"),
        ("count_the_cells", lambda a: in_pixels(a, 2) | {"largest": (0, 0)}, 0, "luck"),
        ("count_the_cells", lambda a: a | {"cells": 3, "largest": (0, 0)}, 0, "luck"),
        ("find_the_blocks", lambda a: a | {"corner": a["corner"][::-1]}, 0.75, "row first"),
        ("find_the_blocks", lambda a: a | {"corner": np.add(a["corner"], 8)}, 1, "found"),
        ("find_the_blocks", lambda a: a | {"step": 2 * a["step"]}, 0.5, "not all near"),
        ("find_the_blocks", lambda a: a | {"step": 1}, 0.5, "larger one"),
    ],
)
def test_a_typical_slip_is_named(name, slip, share, diagnosis):
    edition = practice_edition(COURSE, name)
    found = judged(edition, 1, read_answer(name, values.plain(slip(worked(name))), edition.fields))
    assert found.share == share and diagnosis in found.message, found
