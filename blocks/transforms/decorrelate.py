"""A change of axes that suits diagonal Gaussians."""

import numpy as np

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..mathematics.whitening import whitening
from ..mixtures import successive_pairs
from ..streams import Features


class Decorrelate(Block):
    """Turn features onto axes along which both frames and their changes are uncorrelated.

    This is the linear case of Wiskott and Sejnowski, "Slow feature analysis: Unsupervised learning
    of invariances". It is like linear discriminant analysis with no labels, where successive frames
    are taken to be of one class. The slowest axis comes first. Each new feature has the least of
    its frame's weights.
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return inputs["features"] | {"kind": "decorrelated"}

    def fit(self, features: Features) -> np.ndarray:
        x, y = np.hsplit(successive_pairs(features).astype(float), 2)
        if len(x) <= features.width or not np.isfinite(x - y).all():
            raise BadInput(
                f"{features.width} features need more than {features.width} pairs of successive "
                f"frames, all finite, but training has {len(x)}. Check the blocks before this one."
            )
        white = whitening(x - y)
        z = (x - x.mean(axis=0)) @ white
        return white @ np.linalg.eigh(z.T @ z).eigenvectors[:, ::-1]

    def process(self, features: Features, model: np.ndarray) -> Features:
        weights = features.weights.min(axis=1, keepdims=True)
        values = np.where(weights > 0, features.values, 0) @ model
        return features.replace(values=values, weights=weights, kind="decorrelated")
