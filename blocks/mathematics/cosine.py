"""The discrete cosine transform, as HTK scales it."""

import numpy as np


def cosine_transform(cepstra: int, channels: int) -> np.ndarray:
    """Return the matrix from log energies to c0 ... cN. HTK scales c0 as it does the others.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.cosine import cosine_transform
        >>> transform = cosine_transform(cepstra=2, channels=8)
        >>> abs(transform @ np.ones(8)).round(3).tolist()  # a flat spectrum has only c0 = √(2 · 8)
        [4.0, 0.0, 0.0]
    """
    angles = np.pi / channels * np.outer(np.arange(cepstra + 1), np.arange(channels) + 0.5)
    return (np.sqrt(2 / channels) * np.cos(angles)).astype(np.float32)
