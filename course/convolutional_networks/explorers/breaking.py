"""Explorers that make a trained network fail."""

from collections.abc import Mapping

import numpy as np

from course.convolutional_networks import network, plots, samples
from course.explore import Explorer, choice, new_figure, slider
from course.yours import yours


def distortion(nets: Mapping[str, network.Weights]) -> Explorer:
    digits = samples.typical_digits()[:, None]
    figure = new_figure(2.3)
    left, *others = figure.subplots(1, 1 + len(nets))
    image = plots.picture(left, digits[0][0, 0], "the input")
    bars = {name: plots.ProbabilityBars(ax, name) for ax, name in zip(others, nets, strict=True)}

    def update(digit: int, shift: int, turn: int) -> str:
        x = samples.shifted(samples.turned(digits[digit], turn), 0, shift)
        image.set_data(x[0, 0])
        answers = (f"{name} {bars[name].show(network.probabilities(nets[name], x)[0])}" for name in nets)
        return f"Answers: {', '.join(answers)}."

    controls = {
        "digit": slider("digit", 0, 9, 3),
        "shift": slider("shift right (pixels)", -8, 8, 0),
        "turn": slider("turn (degrees)", -180, 180, 0, step=10),
    }
    alt = "A digit that is shifted and turned, and the probabilities that each of three networks gives it."
    return Explorer(figure, update, controls, alt)


def adversary(net: network.Weights) -> Explorer:
    digits = samples.typical_digits()[:, None]
    coin_tosses = np.random.default_rng(0).choice(np.array([-1, 1], dtype=np.float32), digits[0].shape)
    figure = new_figure(2.3)
    *panels, right = figure.subplots(1, 4)
    looks = {"the digit": plots.INK, "red: add ε; blue: take ε": plots.SIGNED, "the result": plots.INK}
    images = [
        plots.picture(ax, digits[0][0, 0], *look) for ax, look in zip(panels, looks.items(), strict=True)
    ]
    bars = plots.ProbabilityBars(right, "probabilities")

    @yours.remembering(10)
    def uphill(digit: int) -> np.ndarray:
        return np.sign(network.input_gradient(net, digits[digit], np.array([digit]))).astype(np.float32)

    def update(digit: int, epsilon: float, signs: str) -> str:
        direction = uphill(digit) if signs == "the gradient's" else coin_tosses
        changed = np.clip(digits[digit] + epsilon * direction, 0, 1)
        for image, stage in zip(images, (digits[digit], 0.6 * direction, changed), strict=True):
            image.set_data(stage[0, 0])
        return f"The network says {bars.show(network.probabilities(net, changed)[0])}."

    controls = {
        "digit": slider("digit", 0, 9, 8),
        "epsilon": slider("ε", 0.0, 0.3, 0.0, step=0.01),
        "signs": choice("the signs are", ["the gradient's", "random"]),
    }
    alt = "A digit, a pattern of small changes, their sum, and the network's probabilities for the sum."
    return Explorer(figure, update, controls, alt)
