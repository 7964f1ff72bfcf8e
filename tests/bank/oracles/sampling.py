import numpy as np


def brighten_a_colour(pixel, amount):
    new = pixel.astype(np.uint8) + np.uint8(amount)
    return {"pixel": new, "change": np.average(new - pixel.astype(float), weights=[2, 7, 1])}


def shrink_a_fence(width, step, cycles):
    fence = np.cos(2 * np.pi * cycles * np.arange(width) / width)
    safe = max(k for k in range(1, 50) if cycles / width * k < 0.5)
    return {"seen": abs(np.fft.rfft(fence[::step])).argmax(), "safe": safe}


def wave_behind_the_samples(samples, least, most):
    angles = 2 * np.pi * np.arange(len(samples)) / len(samples)
    fitting = [v for v in range(most + 1) if abs(np.cos(v * angles) - samples).max() < 1e-6]
    (cycles,) = (v for v in fitting if v >= least)
    return {"seen": fitting[0], "cycles": cycles}
