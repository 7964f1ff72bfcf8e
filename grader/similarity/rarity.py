"""Which answers to one question match, and how telling each match is in this class."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations, product

import numpy as np
from scipy import sparse

from grader.similarity.fingerprints import Fingerprint

# Of the shorter answer and of the longer, which may have been padded.
MIN_SHARE_OF_SHORTER, MIN_SHARE_OF_LONGER = 0.75, 0.4
# Of the longer, for near copies. It leaves room for an idle statement.
MIN_SHARE_OF_NEAR_COPIES = 0.87
# A way of answering that more students have is the ordinary way, unless it is long prose.
MAX_CLUSTER, MAX_CLUSTER_SHARE = 6, 0.1
LARGEST_CLUSTER = 40
ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Likeness:
    first: int
    second: int
    # Larger is more telling. It compares only with others of the same question.
    strength: float
    # How many runs they share that nobody has outside their small cluster of matching answers.
    own_runs: int
    # How many students have such an answer, these two included.
    cluster: int
    shared_runs: int


def likenesses(fingerprints: Sequence[Fingerprint], near_copies: bool) -> list[Likeness]:
    """The matching pairs, by position. Runs that many students have count for little.

    With `near_copies`, only answers that are all but the same match.
    """
    authors: dict[Fingerprint, list[int]] = defaultdict(list)
    for position, fingerprint in enumerate(fingerprints):
        if fingerprint:
            authors[fingerprint].append(position)
    if not authors:
        return []
    groups = list(authors.values())
    copies = np.array([len(group) for group in groups])
    has_run = _incidence(list(authors))
    users = copies @ has_run
    largest = min(LARGEST_CLUSTER, max(MAX_CLUSTER, MAX_CLUSTER_SHARE * len(fingerprints)))
    weights = np.log((len(fingerprints) + MAX_CLUSTER) / users).astype(np.float32)
    if near_copies:
        first, second = _matching_rows(
            has_run, np.ones_like(weights), MIN_SHARE_OF_NEAR_COPIES, MIN_SHARE_OF_NEAR_COPIES
        )
    else:
        first, second = _matching_rows(has_run, weights, MIN_SHARE_OF_SHORTER, MIN_SHARE_OF_LONGER)
    cluster = np.bincount(first, weights=copies[second], minlength=len(groups))
    clusters = np.maximum(cluster[first], cluster[second])
    kept = (first <= second) & (clusters <= largest) & ((first < second) | (copies[first] > 1))
    if not kept.any():
        return []
    first, second, clusters = first[kept], second[kept], clusters[kept]
    common = has_run[first].multiply(has_run[second]).tocoo()
    is_own = users[common.col] <= np.minimum(clusters, MAX_CLUSTER)[common.row]
    weight, own_runs, shared_runs = (
        np.bincount(common.row, values, len(first)) for values in (weights[common.col], is_own, None)
    )
    return [
        Likeness(min(pair), max(pair), float(total / (size - 1)), int(own), int(size), int(shared))
        for one, other, total, own, size, shared in zip(
            first, second, weight, own_runs, clusters, shared_runs, strict=True
        )
        for pair in (combinations(groups[one], 2) if one == other else product(groups[one], groups[other]))
    ]


def _incidence(fingerprints: list[Fingerprint]) -> sparse.csr_array:
    """A row for each fingerprint, with a 1 in the column of each of its runs."""
    _, indices = np.unique(np.fromiter(chain.from_iterable(fingerprints), np.uint32), return_inverse=True)
    starts = np.cumsum([0, *map(len, fingerprints)])
    return sparse.csr_array((np.ones(len(indices), np.float32), indices, starts))


def _matching_rows(
    has_run: sparse.csr_array, weights: np.ndarray, of_shorter: float, of_longer: float
) -> tuple[np.ndarray, ...]:
    """Both orders of each pair of rows that share so much of their weight, and each row with itself."""
    totals = has_run @ weights
    weighted = sparse.csr_array((weights[has_run.indices], has_run.indices, has_run.indptr)).T.tocsr()
    found = []
    for start in range(0, len(totals), ROWS_AT_ONCE):
        shared = (has_run[start : start + ROWS_AT_ONCE] @ weighted).toarray()
        own = totals[start : start + ROWS_AT_ONCE, None]
        rows, columns = np.nonzero(
            (shared >= of_shorter * np.minimum(own, totals)) & (shared >= of_longer * np.maximum(own, totals))
        )
        found.append((rows + start, columns))
    return tuple(map(np.concatenate, zip(*found, strict=True)))
