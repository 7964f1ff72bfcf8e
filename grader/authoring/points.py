"""Shares a total out among parts, in numbers that are easy to mark out of."""

from collections import Counter
from collections.abc import Mapping

# In hundredths of a point, the roundest first.
STEPS = (50, 25, 10, 5, 1)
# How far from its exact share a part may be moved, as a share of it, and in steps.
LEEWAY = 0.1
MAX_STEPS = 10


def shared_out(total: float, weights: Mapping[str, float]) -> dict[str, float]:
    """In proportion to the weights. Equal parts get equal points wherever the total allows that."""
    hundredths, counts = round(100 * total), Counter(weights.values())
    exact = {weight: hundredths * weight / sum(weights.values()) for weight in counts}
    for step in STEPS:
        if found := _nearest(hundredths, exact, counts, step):
            return {name: found[weight] / 100 for name, weight in weights.items()}
    # As for 20 points among three equal parts: some get a hundredth more.
    points = {name: int(exact[weight]) for name, weight in weights.items()}
    most_owed = sorted(points, key=lambda name: points[name] - exact[weights[name]])
    for name in most_owed[: hundredths - sum(points.values())]:
        points[name] += 1
    return {name: count / 100 for name, count in points.items()}


def _nearest(total: int, exact: dict[float, float], counts: Counter[float], step: int) -> dict[float, int]:
    """For each weight a multiple of `step`, so that all parts come to the total. Empty if there is none."""
    # By what the weights so far add up to: the least squared error, and the points that give it.
    best: dict[int, tuple[float, list[int]]] = {0: (0.0, [])}
    for weight in sorted(exact):
        share = exact[weight]
        extended: dict[int, tuple[float, list[int]]] = {}
        near = (step * (round(share / step) + offset) for offset in range(-MAX_STEPS, MAX_STEPS + 1))
        for points in (points for points in near if abs(points - share) <= LEEWAY * share):
            for so_far, (error, chosen) in best.items():
                if not chosen or points > chosen[-1]:
                    option = error + counts[weight] * (points - share) ** 2, [*chosen, points]
                    reached = so_far + counts[weight] * points
                    extended[reached] = min(option, extended.get(reached, option))
        best = extended
    return dict(zip(sorted(exact), best[total][1], strict=True)) if total in best else {}
