"""Puts answers in an order in which each resembles the one before."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from grader.notebooks.markup import PASTED

COMPARED_CHARACTERS = 3_000
# Runs of letters suit any language, formulas and code, and forgive spelling.
LETTERS_IN_A_TERM = 4


def similar_first(texts: Sequence[str], model_answer: str) -> list[int]:
    """Their positions: first the nearest to the model answer, then always the nearest that is left."""
    documents = [PASTED.sub("", text)[:COMPARED_CHARACTERS] for text in [*texts, model_answer]]
    if not any(map(str.strip, documents)):
        return list(range(len(texts)))
    vectors = _tf_idf(documents)
    by_term = vectors[:-1].T.tocsr()
    order, taken, at = [], np.zeros(len(texts)), len(texts)
    for _ in texts:
        at = int(np.argmax((vectors[at : at + 1] @ by_term).toarray()[0] + taken))
        taken[at] = -np.inf
        order.append(at)
    return order


def _tf_idf(documents: Sequence[str]) -> sparse.csr_array:
    """A row of length 1 for each. scikit-learn has this too, but takes a second to import."""
    counts = [Counter(_terms(document)) for document in documents]
    columns: dict[str, int] = {}
    indices = np.array([columns.setdefault(term, len(columns)) for own in counts for term in own])
    rows = np.repeat(np.arange(len(counts)), list(map(len, counts)))
    rarity = 1 + np.log((1 + len(counts)) / (1 + np.bincount(indices)))
    weights = (1 + np.log([count for own in counts for count in own.values()])) * rarity[indices]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_array((weights, (rows, indices)), (len(counts), len(columns)))


def _terms(document: str) -> list[str]:
    words = (f" {word} " for word in document.lower().split())
    return [
        word[at : at + LETTERS_IN_A_TERM]
        for word in words
        for at in range(max(1, len(word) - LETTERS_IN_A_TERM + 1))
    ]
