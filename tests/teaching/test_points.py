from hypothesis import given
from hypothesis import strategies as st

from grader.authoring.points import shared_out


@given(st.lists(st.sampled_from([0.5, 1, 2, 3, 4]), min_size=1, max_size=25), st.integers(5, 100))
def test_a_total_is_shared_in_proportion_and_equally_among_equal_parts(weights, total):
    points = shared_out(total, dict(enumerate(weights)))
    assert round(sum(points.values()), 2) == total
    for at, weight in enumerate(weights):
        exact = total * weight / sum(weights)
        assert abs(points[at] - exact) <= max(0.1 * exact, 0.01) + 1e-9
        assert abs(points[at] - points[weights.index(weight)]) < 0.011


def test_the_numbers_are_round_where_they_can_be():
    assert list(shared_out(20, dict(enumerate([1, 1, 2, 2, 3, 4]))).values()) == [1.5, 1.5, 3, 3, 4.5, 6.5]
    assert list(shared_out(20, dict(enumerate([1, 1, 1]))).values()) == [6.67, 6.67, 6.66]
