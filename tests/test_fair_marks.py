"""Answers at the edge of what the course's exercises accept, from both sides."""

import pytest

from grader.checks.diagnosing import diagnose_on
from grader.checks.verdict import judge
from tests.support.answers import run_cell
from tests.test_exercise_proofs import EXERCISES, typed

BY_NAME = {exercise.name: exercise for exercise in EXERCISES.values()}


def statuses(name, *lines):
    """On the practice and the hidden cases. The lines can call the reference as `solution`."""
    exercise = BY_NAME[name]
    reference = exercise.source().replace(f"def {name}(", "def solution(", 1)
    body = "".join(f"\n    {line}" for line in lines)
    call = typed(exercise, f"{reference}\n{exercise.source_parts()[0]}{body}")
    return {judge(suite, call).status for suite in (exercise.practice, exercise.hidden)}


def beside_a_right_answer(name, module, call):
    arguments = ", ".join(BY_NAME[name].spec.parameters)
    return statuses(name, f"import {module} as library", f"library.{call}", f"return solution({arguments})")


@pytest.mark.parametrize(
    ("name", "module", "call"),
    [
        ("confusion_matrix", "pandas", "DataFrame([[1, 2]]).to_string()"),
        ("confusion_matrix", "sklearn.metrics", "accuracy_score(truth, predicted)"),
        ("precision_recall", "sklearn.metrics", "ConfusionMatrixDisplay(confusion)"),
        ("wilson_interval", "scipy.stats", "norm.cdf(z)"),
        ("cross_entropy", "scipy.special", "logsumexp(scores, axis=1)"),
        ("max_pool_backward", "scipy.ndimage", "zoom(d_out, (1, 1, size, size), order=0)"),
        ("erode", "skimage.util", "view_as_windows(mask, 1)"),
        ("dilate", "skimage.morphology", "disk(1)"),
        ("hysteresis", "skimage.morphology", "dilation(magnitude > high, np.ones((3, 3)))"),
        ("label_objects", "skimage.util", "img_as_ubyte(mask)"),
        ("measure_objects", "scipy.ndimage", "find_objects(labels)"),
        ("otsu_threshold", "skimage.filters", "threshold_mean(image)"),
        ("kmeans_step", "scipy.cluster.vq", "vq(X, centres)"),
        ("dft_matrix", "numpy.fft", "fftfreq(n)"),
        ("dft2", "scipy.fft", "fftshift(x)"),
        ("best_threshold", "sklearn.metrics", "accuracy_score([1], [1])"),
    ],
)
def test_a_library_call_that_leaves_the_job_to_do_is_allowed(name, module, call):
    assert beside_a_right_answer(name, module, call) == {"solved"}


@pytest.mark.parametrize(
    ("name", "module", "call"),
    [
        ("confusion_matrix", "sklearn.metrics", "confusion_matrix(truth, predicted)"),
        ("confusion_matrix", "sklearn.metrics.cluster", "contingency_matrix(truth, predicted)"),
        ("confusion_matrix", "scipy.stats.contingency", "crosstab(truth, predicted)"),
        ("confusion_matrix", "scipy.sparse", "csr_matrix((truth * 0 + 1, (truth, predicted))).todense()"),
        ("confusion_matrix", "pandas", "crosstab(truth, predicted)"),
        ("nearest_prototype", "sklearn.neighbors", "KDTree(prototypes).query(X)"),
        ("nearest_prototype", "sklearn.neighbors", "BallTree(prototypes).query(X)"),
        ("knn_predict", "sklearn.neighbors", "KDTree([[0.0]]).query([[1.0]])"),
        ("knn_predict", "sklearn.neighbors", "BallTree([[0.0]]).query([[1.0]])"),
        ("precision_recall", "sklearn.metrics", "recall_score([0, 1], [0, 1])"),
        ("wilson_interval", "scipy.stats", "binomtest(1, n)"),
        ("k_folds", "sklearn.model_selection", "KFold(k)"),
        ("cross_entropy", "sklearn.metrics", "log_loss([0, 1], [0.5, 0.5])"),
        ("cross_entropy", "scipy.special", "log_softmax(scores)"),
        ("conv_forward", "scipy.signal", "correlate(x[0], w[0], 'valid')"),
        ("conv_backward", "scipy.signal", "fftconvolve(d_out, w)"),
        ("max_pool", "skimage.measure", "block_reduce(x, (1, 1, size, size), np.max)"),
        ("max_pool", "scipy.ndimage", "maximum_filter(x, size)"),
        ("erode", "skimage.morphology", "erosion(mask, footprint)"),
        ("hysteresis", "skimage.segmentation", "flood(magnitude > low, (0, 0))"),
        ("label_objects", "skimage.morphology", "label(mask)"),
        ("median_filter", "skimage.filters", "median(image)"),
        ("median_filter", "scipy.ndimage", "generic_filter(image, np.median, size)"),
        ("downsample", "skimage.transform", "rescale(image, 1 / factor)"),
        ("kmeans_step", "sklearn.cluster", "k_means(X, 2)"),
        ("dft2", "numpy.fft", "rfft(x.real)"),
        ("dft2", "scipy.fft", "fft(x)"),
        ("idft2", "numpy.fft", "ifftn(X)"),
        ("accuracy", "sklearn.metrics", "zero_one_loss([1], [1])"),
    ],
)
def test_a_library_call_that_does_the_job_is_refused(name, module, call):
    assert beside_a_right_answer(name, module, call) == {"forbidden"}


NEARLY_RIGHT = {
    "hysteresis": (
        "edges = magnitude > high",
        "for _ in range(100):",
        "    windows = np.lib.stride_tricks.sliding_window_view(np.pad(edges, 1), (3, 3))",
        "    edges = windows.any(axis=(2, 3)) & (magnitude > low)",
        "return edges",
    ),
    "label_objects": (
        "least = np.where(mask, np.arange(mask.size).reshape(mask.shape), np.inf)",
        "for _ in range(100):",
        "    rim = np.pad(least, 1, constant_values=np.inf)",
        "    near = np.min([least, rim[:-2, 1:-1], rim[2:, 1:-1], rim[1:-1, :-2], rim[1:-1, 2:]], axis=0)",
        "    least = np.where(mask, near, np.inf)",
        "return mask * (np.searchsorted(np.unique(least), least) + 1)",
    ),
    "best_threshold": (
        "first, second = X1 @ w, X2 @ w",
        "grid = np.linspace(min(*first, *second), max(*first, *second), 10_000)[:, None]",
        "return grid[((first < grid).sum(1) + (second >= grid).sum(1)).argmin(), 0]",
    ),
    "nearest_prototype": (
        "distances = np.linalg.norm(X[:, None] - prototypes, axis=2)",
        "return np.where(distances.min(1) < 9999, labels[distances.argmin(1)], 0)",
    ),
    "confusion_matrix": ("return solution(truth, predicted, n_classes).astype(np.uint8)",),
    "sigmoid": ("return solution(np.clip(t, -50, 50), a)",),
    "to_grey": ("grey = 255 * solution(rgb)", "return grey / 255 if grey.max() > 1 else grey"),
    "otsu_threshold": ("return np.unique(image[image > solution(image)])[0]",),
}


@pytest.mark.parametrize("name", NEARLY_RIGHT)
def test_an_answer_that_holds_only_within_a_limit_fails_both_kinds_of_cases(name):
    assert statuses(name, *NEARLY_RIGHT[name]) <= {"wrong", "mistake"}


@pytest.mark.parametrize(
    "risks", ["(posteriors @ loss.T).round(4)", "posteriors.round(4) @ loss.T"], ids=["risks", "posteriors"]
)
def test_a_decision_from_rounded_numbers_fails_both_kinds_of_cases(risks):
    posteriors = "posteriors = likelihoods * priors / (likelihoods @ priors)[:, None]"
    assert statuses("bayes_decide", posteriors, f"return ({risks}).argmin(1)") <= {"wrong", "mistake"}


def test_a_decision_that_allows_for_floating_point_ties_is_right():
    risks = "risks = (likelihoods * priors) @ loss.T"
    first_of_the_least = "return np.isclose(risks, risks.min(1, keepdims=True)).argmax(1)"
    assert statuses("bayes_decide", risks, first_of_the_least) == {"solved"}


@pytest.mark.parametrize(
    ("name", "module", "result", "status"),
    [
        ("k_folds", "numpy", "[range(fold[0], fold[-1] + 1) for fold in solution(n, k)]", "solved"),
        ("k_folds", "numpy", "[range(fold[0], fold[-1]) for fold in solution(n, k)]", "wrong_form"),
        ("k_folds", "numpy", "range(10**30)", "wrong_form"),
        ("backprop", "collections", "library.deque(solution(layers, X, D))", "solved"),
        ("histogram", "pandas", "library.Series(solution(image))", "solved"),
        ("histogram", "pandas", "library.Series(solution(image)).sort_values()", "wrong"),
    ],
)
def test_a_range_a_deque_and_a_series_count_as_their_items(name, module, result, status):
    assert statuses(name, f"import {module} as library", f"return {result}") == {status}


@pytest.mark.parametrize("result", ["round(100 * right / total, 2)", "100 * round(right / total, 2)"])
def test_needless_rounding_is_not_blamed_on_brackets_or_digits(result):
    exercise = BY_NAME["accuracy"]
    lines = (
        "right = (X1 @ w >= c).sum() + (X2 @ w < c).sum()",
        "total = len(X1) + len(X2)",
        f"return {result}",
    )
    namespace = run_cell("\n    ".join([exercise.source_parts()[0], *lines]))
    (slip,) = diagnose_on(exercise.practice, namespace).slips
    assert slip.sentence.startswith("The call of `round`")
