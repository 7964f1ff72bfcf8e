import numpy as np
from scipy import ndimage


def window_with_salt(window):
    return {
        "mean": ndimage.uniform_filter(window.astype(float))[1, 1],
        "median": ndimage.median_filter(window, 3)[1, 1],
        "pepper": ndimage.median_filter(window % 255, 3)[1, 1],
    }


def grain_after_smoothing(taps, spread):
    # By Parseval's theorem, white noise keeps the mean of the filter's squared gains.
    kernels = {"once": taps[None], "twice": np.outer(taps, taps)}
    return {name: spread * np.sqrt(np.mean(abs(np.fft.fft2(h, (8, 8))) ** 2)) for name, h in kernels.items()}


def three_filtered_rows(row, shown):
    medians = {size: ndimage.median_filter(row, size, mode="constant") for size in range(3, 21, 2)}
    (three,), (five,) = ([key for key in shown if np.allclose(shown[key], medians[size])] for size in (3, 5))
    return {"three": three, "five": five, "window": min(size for size in medians if not medians[size].any())}


def sobel_at_a_pixel(patch):
    sobel = [ndimage.sobel(patch, axis)[1, 1] for axis in (0, 1)]
    on_a_unit_ramp = ndimage.sobel(np.indices((3, 3))[0], 0)[1, 1]
    return {"sobel": sobel, "slope": np.linalg.norm(sobel) / on_a_unit_ramp}


def link_the_edges(strengths, low, high):
    labels, _ = ndimage.label(strengths > low, np.ones((3, 3)))
    strong = labels[strengths > high]
    return {"strong": len(strong), "edges": np.isin(labels, strong).sum()}
