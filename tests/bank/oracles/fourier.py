import numpy as np


def four_point_dft(x):
    X = np.fft.fft(x)
    return {"first": X[0].real, "second": (X[1].real, X[1].imag), "third": X[2].real}


def spectrum_of_a_grating(grating, dots):
    peak = np.unravel_index(abs(np.fft.fft2(grating)).argmax(), grating.shape)
    frequency = np.fft.fftfreq(64)[list(peak)]
    (letter,) = (
        key for key, dot in dots.items() if any(np.allclose(s * 64 * frequency, dot) for s in (1, -1))
    )
    return {"spectrum": letter, "period": 1 / np.linalg.norm(frequency)}


def two_dimensional_dft(x):
    down, slanted, _, opposite = np.fft.fft2(x)[1]
    return {
        "down": down.real,
        "slanted": (slanted.real, slanted.imag),
        "opposite": (opposite.real, opposite.imag),
    }


def peaks_of_stripes(width, period, grey, amplitude):
    row = grey + amplitude * np.cos(2 * np.pi * np.arange(width) / period)
    magnitudes = abs(np.fft.fft2([row] * 3))
    _, (_, *places) = np.nonzero(magnitudes > 1e-8)
    return {"places": places, "drop": 20 * np.log10(magnitudes[0, 0] / magnitudes[0, places[1]])}
