"""A vector quantizer with a stored codebook, and its design by Lloyd's algorithm."""

from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np

from ...block import Progress
from ...mixtures import Gaussians, marginal
from ...streams import JointGmm, Quantizer

_PASSES = 30


@dataclass(frozen=True, kw_only=True, eq=False)
class Codebook(Quantizer):
    """A quantizer with stored vectors.

    The vectors lie in a space, z = (x - centre) @ transform, where the distance is Euclidean.

    A frame decodes to its vector plus `prediction` times the last frame decoded.
    """

    centre: np.ndarray
    """The origin of the vectors' space, (width,)."""
    transform: np.ndarray
    """The matrix from centred features to the vectors' space, (width, width)."""
    vectors: np.ndarray
    """The code vectors, (size, width)."""
    shares: np.ndarray
    """The relative frequency with which each index is sent, (size,)."""
    prediction: float

    def points(self, indices: np.ndarray) -> np.ndarray:
        return self.restored(self.vectors)[indices]

    def log_volumes(self, indices: np.ndarray, points: np.ndarray) -> np.ndarray:
        return self._log_volumes[indices]

    @cached_property
    def _log_volumes(self) -> np.ndarray:
        # Cells are too large for the density to be flat in them. With this volume, density times
        # volume is the cell's probability all the same, as eq. 12 of Subramaniam et al. intends.
        assert self.source is not None
        points = self.vectors @ np.linalg.inv(self.transform) + self.centre
        log_density = np.logaddexp.reduce(Gaussians(marginal(self.source)).log_terms(points))
        return np.log(self.shares) - log_density

    def decode(self, indices: np.ndarray, erased: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        if not self.predictive:
            return self.points(indices)
        return self.restored(_predicted(self.vectors[indices], erased, offsets, self.prediction))

    def restored(self, z: np.ndarray) -> np.ndarray:
        """Return the vectors `z` in the space of the features."""
        return (z @ np.linalg.inv(self.transform) + self.centre).astype(np.float32)


def as_codebook(
    kind: str,
    source: JointGmm | None,
    centre: np.ndarray,
    transform: np.ndarray,
    vectors: np.ndarray,
    indices: np.ndarray,
    prediction: float,
) -> Codebook:
    """Return the codebook, with the shares of the `indices` that the training frames chose."""
    size, width = vectors.shape
    shares = (np.bincount(indices, minlength=size) + 1) / (len(indices) + size)
    return Codebook(
        bits=size.bit_length() - 1,
        size=size,
        width=width,
        kind=kind,
        source=source,
        predictive=prediction > 0,
        centre=centre,
        transform=transform,
        vectors=vectors,
        shares=shares,
        prediction=prediction,
    )


@numba.njit(cache=True, nogil=True)
def _predicted(
    steps: np.ndarray, erased: np.ndarray, offsets: np.ndarray, prediction: float
) -> np.ndarray:
    """Return the output of the predictor for these steps. Its state is frozen on an erasure."""
    z = np.empty_like(steps)
    for u in range(len(offsets) - 1):
        for k in range(steps.shape[1]):
            state = 0.0
            for t in range(offsets[u], offsets[u + 1]):
                if not erased[t]:
                    state = prediction * state + steps[t, k]
                z[t, k] = state
    return z


@numba.njit(cache=True, nogil=True)
def encode(
    z: np.ndarray, offsets: np.ndarray, columns: np.ndarray, prediction: float, feedback: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each frame's index, and the target to which its vector is the nearest.

    `columns` is the vectors transposed. The target is the frame, less its prediction, plus the
    share `feedback` of what the last vector missed its own target by.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.quantizers.codebooks.codebook import encode
        >>> frames, vectors = np.full((4, 1), 0.3), np.array([[0.0, 1.0]])
        >>> indices, targets = encode(frames, np.array([0, 4]), vectors, 0.0, 1.0)
        >>> indices.tolist(), targets.ravel().round(1).tolist()  # each error is carried on whole
        ([0, 1, 0, 0], [0.3, 0.6, -0.1, 0.2])
    """
    width, size = columns.shape
    indices, targets = np.empty(len(z), np.int64), np.empty_like(z)
    distances = np.empty(size)
    for u in range(len(offsets) - 1):
        state, error = np.zeros(width), np.zeros(width)
        for t in range(offsets[u], offsets[u + 1]):
            for i in range(size):
                distances[i] = 0
            for k in range(width):
                target = targets[t, k] = z[t, k] - prediction * state[k] + feedback * error[k]
                for i in range(size):
                    distances[i] += (target - columns[k, i]) ** 2
            best = 0
            for i in range(size):
                if distances[i] < distances[best]:
                    best = i
            indices[t] = best
            for k in range(width):
                state[k] = prediction * state[k] + columns[k, best]
                error[k] = targets[t, k] - columns[k, best]
    return indices, targets


def lloyd(
    z: np.ndarray,
    offsets: np.ndarray,
    size: int,
    prediction: float,
    rng: np.random.Generator,
    progress: Progress = iter,
) -> np.ndarray:
    """Return vectors, (size, width), each the mean of the targets that choose it in closed loop.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.quantizers.codebooks.codebook import lloyd
        >>> z = np.array([[0.0], [2.0], [10.0], [12.0]])
        >>> vectors = lloyd(z, np.array([0, 4]), 2, prediction=0.0, rng=np.random.default_rng(0))
        >>> sorted(vectors.ravel().tolist())
        [1.0, 11.0]
    """
    vectors = seeds(z - prediction * np.roll(z, 1, axis=0), size, rng)
    for _ in progress(range(_PASSES)):
        indices, targets = encode(z, offsets, vectors.T.copy(), prediction, 0.0)
        counts = np.bincount(indices, minlength=size)
        sums = np.stack([np.bincount(indices, column, size) for column in targets.T], axis=1)
        vectors[counts > 0] = sums[counts > 0] / counts[counts > 0, None]
    return vectors


def seeds(z: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Draw starting vectors by Arthur and Vassilvitskii's k-means++.

    A frame's chance is in proportion to its squared distance from the vectors drawn so far.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.quantizers.codebooks.codebook import seeds
        >>> z = np.array([[0.0], [0.0], [0.0], [5.0]])  # no value can be drawn twice
        >>> sorted(seeds(z, size=2, rng=np.random.default_rng(0)).ravel().tolist())
        [0.0, 5.0]
    """
    drawn, gaps = np.empty((size, z.shape[1])), np.full(len(z), np.inf)
    for i in range(size):
        odds = gaps / gaps.sum() if i and gaps.any() else None
        drawn[i] = z[rng.choice(len(z), p=odds)]
        gaps = np.minimum(gaps, np.vecdot(z - drawn[i], z - drawn[i]))
    return drawn
