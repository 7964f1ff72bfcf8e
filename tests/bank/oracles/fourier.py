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
