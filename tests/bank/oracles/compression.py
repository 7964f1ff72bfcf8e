import heapq

import numpy as np
from scipy.cluster.vq import kmeans2, vq
from scipy.fft import dctn, idctn


def two_steps_of_k_means(points, start):
    first, second = (kmeans2(points / 1, start / 1, steps, minit="matrix")[0] for steps in (1, 2))
    return {"first": first, "second": second, "cost": np.mean(vq(points / 1, second)[1] ** 2)}


def size_with_a_palette(rows, columns, k):
    bits = int(k - 1).bit_length()
    labels, palette = np.packbits(np.ones((rows, columns, bits), bool)), np.ones((k, 3), np.uint8)
    return {"bits": bits, "size": labels.nbytes + palette.nbytes}


def compress_a_small_block(block, step):
    X = dctn(block, norm="ortho")
    stored = np.floor(X / step + 0.5)
    error = np.sum((idctn(step * stored, norm="ortho") - block) ** 2)
    return {"coefficients": X, "stored": stored, "error": error}


def bits_for_stored_numbers(counts):
    # Huffman's code: each merger of the two rarest groups adds a bit to all their numbers.
    groups, ideal = sorted(counts), 0
    while groups[1:]:
        merged = heapq.heappop(groups) + heapq.heappop(groups)
        heapq.heappush(groups, merged)
        ideal += merged
    return {"ideal": ideal, "fixed": (len(counts) - 1).bit_length() * sum(counts)}
