"""The receivers that drop, weight or repeat missing frames.

They are those of section 4 of Bernard and Alwan, "Channel noise robustness for low-bitrate remote
speech recognition".
"""

from typing import Literal

import numpy as np
from pydantic import Field

from ..block import Block
from ..streams import Features


class Drop(Block):
    """Remove missing frames, and with them their timing.

    This is the frame dropping in section 4.1 of Bernard and Alwan, "Channel noise robustness for
    low-bitrate remote speech recognition".

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.concealment import Drop
        >>> sent = Features.of(("a",), np.array([0, 3]), np.c_[[1, 2, 3]], 0.01, "plp")
        >>> Drop().process(sent.lose(np.array([False, True, False]))).values.tolist()
        [[1.0], [3.0]]
    """

    keeps_layout = True

    def process(self, features: Features) -> Features:
        return features.keep(~features.missing)


class Binary(Block):
    """Give missing frames weight 0 and all others weight 1.

    This is the binary weighting in section 4.2 of Bernard and Alwan, "Channel noise robustness for
    low-bitrate remote speech recognition". Unlike `drop`, it keeps the timing of the frames.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.concealment import Binary
        >>> sent = Features.of(("a",), np.array([0, 3]), np.c_[[1, 2, 3]], 0.01, "plp")
        >>> Binary().process(sent.lose(np.array([False, True, False]))).weights.tolist()
        [[1.0], [0.0], [1.0]]
    """

    keeps_layout = True

    def process(self, features: Features) -> Features:
        return features.replace(weights=~features.missing)


class Repeat(Block):
    """Repeat the last frame that arrived, and optionally trust each repeat less than the last.

    This is the concealment in sections 4.3 and 4.4 of Bernard and Alwan, "Channel noise robustness
    for low-bitrate remote speech recognition". With `weights: rho`, feature k at time t has the
    weight of their eq. 6:

        γ_k,t = √ρ_k(t - t_c)

    Here t_c is the time of the frame that is repeated, and ρ_k is the autocorrelation of feature k,
    which is learnt from the training speech.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.concealment import Repeat
        >>> sent = Features.of(("a",), np.array([0, 4]), np.c_[[1, 2, 3, 4]], 0.01, "plp")
        >>> arrived = sent.lose(np.array([False, True, True, False]))
        >>> rho = np.c_[[1, 0.25, 0.0625]]  # at lags 0, 1 and 2, as `fit` would give it
        >>> filled = Repeat(weights="rho").process(arrived, rho)
        >>> filled.values.ravel().tolist(), filled.weights.ravel().tolist()
        ([1.0, 1.0, 1.0, 4.0], [1.0, 0.5, 0.25, 1.0])
    """

    weights: Literal["none", "rho"] = Field(
        "none",
        description="The weight of a repeated frame: none gives it full weight, and rho gives it "
        "√ρ.",
    )
    lags: int = Field(
        50, ge=1, le=1000, description="The lag, in frames, past which ρ is taken as zero."
    )

    keeps_layout = True

    @property
    def learns(self) -> bool:
        return self.weights == "rho"

    def fit(self, features: Features) -> np.ndarray:
        return autocorrelation(features, self.lags)

    def process(self, features: Features, model: np.ndarray) -> Features:
        source = features.last_received()
        values = features.values.take(source, axis=0)
        if self.weights == "none":
            return features.filled(values)
        gamma = np.sqrt(np.vstack([model.clip(0, 1), 0 * model[0]]), dtype=np.float32)
        age = abs(np.arange(len(features)) - source)
        return features.filled(values, weights=gamma.take(age, axis=0, mode="clip"))


def autocorrelation(features: Features, lags: int) -> np.ndarray:
    """Return ρ, as (lags + 1, width), over the pairs of received frames within one utterance.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.concealment.receivers import autocorrelation
        >>> features = Features.of(("a",), np.array([0, 4]), np.c_[[1, -1, 1, -1]], 0.01, "plp")
        >>> autocorrelation(features, lags=2).ravel().tolist()
        [1.0, -1.0, 1.0]
    """
    rho = np.ones((lags + 1, features.width))
    arrived = ~features.missing
    count = max(np.count_nonzero(arrived), 1)
    x = (features.values - arrived @ features.values.astype(float) / count) * arrived[:, None]
    variance = np.einsum("tk,tk->k", x, x) / count
    # A gap of `lags` empty rows after each utterance keeps pairs from spanning two.
    rows = np.arange(len(x)) + features.spread(lags * np.arange(len(features.ids)))
    size = len(x) + lags * (len(features.ids) + 1)
    spaced, present = np.zeros((features.width, size)), np.zeros(size)
    spaced[:, rows], present[rows] = x.T, arrived
    varies = variance > 0
    for lag in range(1, lags + 1):
        pairs = max(present[lag:] @ present[:-lag], 1)
        covariance = np.vecdot(spaced[:, lag:], spaced[:, :-lag]) / pairs
        rho[lag, varies] = covariance[varies] / variance[varies]
    return rho
