"""Whitening of data by its own second moments."""

import numpy as np


def whitening(x: np.ndarray) -> np.ndarray:
    """Return W such that the columns of x @ W are orthogonal, with mean square 1.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.whitening import whitening
        >>> x = np.array([[2.0, 4.0], [2.0, -4.0]])  # orthogonal columns of mean square 4 and 16
        >>> whitening(x).diagonal().round(3).tolist()
        [0.5, 0.25]
    """
    moments = x.T @ x / len(x)
    # The ridge keeps a constant feature from making it singular.
    moments += np.diag(1e-6 * moments.diagonal() + 1e-12)
    return np.linalg.inv(np.linalg.cholesky(moments)).T
