"""The student's network, in the form that scikit-learn's tools take."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from course.convolutional_networks import network


class ConvNet(ClassifierMixin, BaseEstimator):
    """Takes pictures of shape (N, C, H, W). `mirror` adds each training picture's mirror image."""

    def __init__(
        self, filters: int = 8, epochs: int = 15, rate: float = 0.01, mirror: bool = False, seed: int = 0
    ) -> None:
        self.filters, self.epochs, self.rate, self.mirror, self.seed = filters, epochs, rate, mirror, seed

    def fit(self, images: np.ndarray, labels: np.ndarray) -> Self:
        self.classes_, y = np.unique(labels, return_inverse=True)
        self.mean_, self.spread_ = images.mean(), images.std() or 1
        x = self._standardised(images)
        if self.mirror:
            x, y = np.concatenate([x, x[..., ::-1]]), np.tile(y, 2)
        self.net_ = network.random_convolutional(x.shape[1:], len(self.classes_), self.filters, self.seed)
        steps = network.train(network.convolutional, self.net_, x, y, self.epochs, self.rate, self.seed)
        self.loss_curve_ = list(steps)
        return self

    def predict_proba(self, images: np.ndarray) -> np.ndarray:
        return network.probabilities(self.net_, self._standardised(images))

    def predict(self, images: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(images).argmax(axis=1)]

    def _standardised(self, images: np.ndarray) -> np.ndarray:
        return ((images - self.mean_) / self.spread_).astype(np.float32)
