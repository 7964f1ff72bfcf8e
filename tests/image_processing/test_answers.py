"""Answers that students write, beyond those that the exercises declare."""

import numpy as np
import pytest

from course import COURSE
from grader.checks.calling import caller
from grader.checks.verdict import judge
from grader.notebooks import catalogue
from tests.support.answers import mark

EXERCISES = catalogue.declared(COURSE, "01_image_processing")


def answer(name, body):
    exercise = EXERCISES[name]
    namespace = {"np": np, **EXERCISES}
    exec(f"{exercise.source_parts()[0]}\n    {body}", namespace)
    return caller(exercise.spec, namespace)


def marked(name, body):
    exercise = EXERCISES[name]
    return mark(exercise.hidden, exercise.practice, exercise.points, answer(name, body))


@pytest.mark.parametrize(
    ("name", "module", "call"),
    [
        ("convolve2d", "scipy.signal", "convolve2d(x, h)"),
        ("convolve2d", "scipy.signal", "fftconvolve(x, h)"),
        ("convolve2d", "scipy.signal", "correlate2d(x, h[::-1, ::-1])"),
        ("convolve2d", "scipy.ndimage", "convolve(x, h)"),
        ("dft_matrix", "scipy.linalg", "dft(n)"),
        ("dft_matrix", "numpy.fft", "fft(np.eye(n))"),
        ("dft_by_hand", "numpy.fft", "fft2(np.eye(4))"),
        ("dft2", "numpy.fft", "fft2(x)"),
        ("dft2", "scipy.fft", "fftn(x)"),
        ("idft2", "scipy.fftpack", "ifft2(X)"),
        ("inverse_filter", "skimage.restoration", "wiener(y, h, eps)"),
        ("pseudoinverse_filter", "skimage.restoration", "wiener(y, h, cutoff)"),
        ("wiener_filter", "skimage.restoration", "wiener(y, h, k)"),
        ("richardson_lucy_step", "skimage.restoration", "richardson_lucy(y, h, 1)"),
        ("gamma_correct", "skimage.exposure", "adjust_gamma(image, 1 / gamma)"),
        ("bt709_encode", "skimage.exposure", "adjust_gamma(x, 0.45)"),
        ("bt709_decode", "skimage.exposure", "adjust_gamma(u, 2.2)"),
        ("heq", "skimage.exposure", "equalize_hist(image)"),
        ("heq", "skimage.filters.rank", "equalize(image, np.ones((3, 3)))"),
        ("heq", "PIL.ImageOps", "equalize(__import__('PIL.Image').Image.fromarray(image))"),
    ],
)
def test_a_call_that_does_the_exercise_is_refused(name, module, call):
    result = marked(name, f"import {module} as library; return library.{call}")
    assert (result.score, result.verdict.status) == (0, "forbidden")


@pytest.mark.parametrize(
    "scaled",
    [
        "255 * (c / n)",
        "c * (255 / n)",
        "c * (1 / n) * 255",
        "np.cumsum(255 * histogram(image) / n)",
        "np.float32(c) / np.float32(n) * 255",
    ],
)
def test_the_order_of_the_arithmetic_never_decides_heq(scaled):
    body = f"c, n = np.cumsum(histogram(image)), image.size; return np.floor({scaled} + 0.5)[image]"
    assert marked("heq", body).score == EXERCISES["heq"].points
    assert judge(EXERCISES["heq"].practice, answer("heq", body)).status == "solved"


def test_a_slip_by_hand_is_located_but_not_corrected():
    slipped = EXERCISES["dft_by_hand"]()
    slipped[1, 3], slipped[2, 0] = 7, 7
    verdict = marked("dft_by_hand", f"return {slipped.tolist()}").verdict
    assert "14 of the 16 entries are right. Look again at [1, 3], [2, 0]." in verdict.message
    assert not verdict.spec.reveal


@pytest.mark.parametrize("form", ["np.array({})", "{}"])
def test_a_known_slip_by_hand_is_named_whether_typed_as_an_array_or_as_lists(form):
    typed = form.format(EXERCISES["dft_by_hand"]().conj().tolist())
    assert marked("dft_by_hand", f"return {typed}").verdict.mistake == "conjugated"


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        ("return np.fft.fftshift(20 * np.log10(abs(np.fft.fft2(x)).clip(1e-12)))", "weakest frequencies"),
        ("return np.fft.fftshift(20 * np.log10(abs(np.fft.fft2(x)).clip(floor)), 0)", "out of place"),
        ("return np.fft.fftshift(abs(np.fft.fft2(x)))", "wrong in 4 of 4"),
    ],
)
def test_undeclared_faults_of_spectrum_db_are_explained(body, advice):
    assert advice in marked("spectrum_db", body).verdict.message
