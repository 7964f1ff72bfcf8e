"""Explorers of principal components, of one convolutional layer, and of training it."""

from functools import partial

import numpy as np
from PIL import Image, ImageOps

from course import datasets
from course.convolutional_networks import network, plots, samples
from course.explore import Explorer, Photo, PhotoPicker, ProgressBar, choice, new_figure, slider, toggle
from course.style import BLUE, room_for
from course.yours import yours

MOST_COMPONENTS, MOST_FILTERS, PHOTO_SIDE = 200, 16, 120
FILTERS = {
    "vertical edges": np.outer([1, 2, 1], [-1, 0, 1]) / 4,
    "horizontal edges": np.outer([-1, 0, 1], [1, 2, 1]) / 4,
    "diagonal edges": np.array([[-2, -1, 0], [-1, 0, 1], [0, 1, 2]]) / 4,
    "bright spots": np.array([[-1, -1, -1], [-1, 8, -1], [-1, -1, -1]]) / 4,
}


def components() -> Explorer:
    X = samples.flat(samples.training_digits()[0]).astype(float)
    mean = X.mean(axis=0)
    x, y = samples.held_out_digits()
    unseen = x[np.argsort(y[:10]), 0]
    centred, spread = samples.flat(unseen) - mean, X.var(axis=0).sum()
    figure = new_figure(2.3)
    above, below = figure.subplots(2)
    plots.sheet(above, unseen, 10, "ten test digits")
    rebuilt = plots.sheet(below, unseen, 10, "rebuilt from k numbers each")

    @yours.remembering(1)
    def found() -> tuple[np.ndarray, np.ndarray]:
        rows = np.asarray(yours.principal_components(X, MOST_COMPONENTS))
        return rows, (X @ rows.T).var(axis=0)

    def update(k: int) -> str:
        rows, variances = found()
        rebuilt.set_data(plots.mosaic((mean + centred @ rows[:k].T @ rows[:k]).reshape(unseen.shape), 10))
        return (
            f"{k} of 784 components hold {variances[:k].sum() / spread:.0%} of the training set's variance."
        )

    alt = "Ten handwritten digits, above the same digits rebuilt from their first principal components."
    return Explorer(figure, update, {"k": slider("components, k", 0, MOST_COMPONENTS, 10)}, alt)


def layer() -> Explorer:
    figure = new_figure(2.5)
    blank = np.zeros((PHOTO_SIDE, PHOTO_SIDE))
    looks = {"picture": plots.PHOTO} | dict.fromkeys(["filter + bias", "ReLU", "max pooling"], plots.SIGNED)
    panels = zip(figure.subplots(1, 4), looks.items(), strict=True)
    images = [plots.picture(ax, blank, title, look) for ax, (title, look) in panels]

    @yours.remembering(8)
    def filtered(photo: Photo, name: str, bias: float) -> tuple[np.ndarray, np.ndarray]:
        square = ImageOps.fit(Image.fromarray(photo.pixels).convert("L"), (PHOTO_SIDE + 2, PHOTO_SIDE + 2))
        x = np.asarray(square)[None, None] / 255
        return x, np.asarray(yours.conv_forward(x, FILTERS[name][None, None], np.array([bias])))

    def update(photo: Photo, name: str, bias: float, size: int) -> str:
        x, sums = filtered(photo, name, bias)
        active = np.maximum(sums, 0)
        pooled = np.asarray(yours.max_pool(active, size))
        for image, stage in zip(images, (x, 3 * sums, 3 * active, 3 * pooled), strict=True):
            image.set_data(stage[0, 0])
        return (
            f"{np.mean(active > 0):.0%} of the map passes the ReLU. "
            f"Pooling leaves {pooled.size} of its {active.size} numbers."
        )

    names = ("camera", "brick", "coins")
    photos = {name: (partial(datasets.photograph, name), datasets.CREDITS[name]) for name in names}
    controls = {
        "photo": PhotoPicker(photos, longest_side=512),
        "name": choice("filter for", FILTERS),
        "bias": slider("bias", -0.3, 0.3, 0.0, step=0.05),
        "size": choice("pooling size", [1, 2, 4, 8], 4),
    }
    alt = "A photograph, its feature map in red and blue, the positive part of that, and its blocks' maxima."
    return Explorer(figure, update, controls, alt)


def training() -> Explorer:
    x, y = samples.training_digits()
    figure = new_figure(2.9)
    history, taps = figure.subplots(1, 2, width_ratios=[2, 1])
    (line,) = history.plot([], [], color=BLUE, linewidth=1)
    history.set(xlabel="epoch", ylabel="loss of the batch")
    blanks = np.full((MOST_FILTERS, network.FILTER_SIDE, network.FILTER_SIDE), np.nan)
    learnt = plots.sheet(taps, blanks, 4, "the filters", plots.SIGNED)
    progress = ProgressBar("training")

    def update(filters: int, rate: float, epochs: int, frozen: bool) -> str:
        net = network.random_convolutional(x.shape[1:], 10, filters)
        start, losses = {name: net[name].copy() for name in "wb" if frozen}, []
        for loss in network.train(network.convolutional, net, x[:1024], y[:1024], epochs, rate):
            losses.append(loss)
            net |= {name: array.copy() for name, array in start.items()}
            progress(len(losses) * network.BATCH / 1024 / epochs)
        line.set_data(np.linspace(0, epochs, len(losses)), losses)
        history.set(xlim=(0, epochs), ylim=(0, room_for(np.median(losses), 3)))
        shown = np.concatenate([plots.at_full_scale(net["w"][:, 0]), blanks[filters:]])
        learnt.set_data(plots.mosaic(shown, 4))
        right = np.mean(network.probabilities(net, x[-500:]).argmax(axis=1) == y[-500:])
        return f"{sum(array.size for array in net.values())} parameters. Validation accuracy {right:.1%}."

    controls = {
        "filters": slider("filters", 1, MOST_FILTERS, 8),
        "rate": choice("learning rate", [0.0001, 0.001, 0.01, 0.1, 1.0], 0.01),
        "epochs": slider("epochs", 1, 10, 2),
        "frozen": toggle("keep the filters random"),
    }
    alt = "The loss falling as a small convolutional network is trained, and the filters that it ends with."
    return Explorer(figure, update, controls, alt, progress=progress)
