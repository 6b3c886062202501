"""The allocation of a GMM quantizer's indices among clusters, then among their dimensions."""

import numpy as np

MOST_LEVELS = 1024
"""The most levels in one dimension. It bounds the tables when few features share many bits."""


def cluster_shares(weights: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Return each cluster's fraction of all indices, given weights (m,) and variances (m, d).

    The fraction is in proportion to (α_i λ_i)^(d / (d + 2)), where α_i is the cluster's weight and
    λ_i is the geometric mean of its variances. This is eq. 17 of Subramaniam, Gardner and Rao,
    "Joint source-channel decoding of speech spectrum parameters over erasure channels using
    Gaussian mixture models".

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.quantizers.allocation import cluster_shares
        >>> variances = np.array([[1.0, 1.0], [9.0, 9.0]])  # with d = 2, the shares go as √λ
        >>> cluster_shares(np.array([0.5, 0.5]), variances).round(3).tolist()
        [0.25, 0.75]
    """
    d = variances.shape[1]
    geometric_means = np.exp(np.log(variances).mean(axis=1))
    shares = (weights * geometric_means) ** (d / (d + 2))
    return shares / shares.sum()


def cluster_budgets(shares: np.ndarray, bits: int) -> np.ndarray:
    """Return the shares in whole indices, which add up to 2^bits. A small cluster may get none.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.quantizers.allocation import cluster_budgets
        >>> cluster_budgets(np.array([0.3, 0.7]), bits=4).tolist()  # 4.8 and 11.2, rounded
        [5, 11]
    """
    ends = np.cumsum(shares)
    return np.diff(np.rint(ends / ends[-1] * 2**bits), prepend=0).astype(np.int64)


def ideal_levels(variances: np.ndarray, budget: int) -> np.ndarray:
    """Return levels in proportion to σ, but at least one each, whose product is the budget.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.quantizers.allocation import ideal_levels
        >>> ideal_levels(np.array([1.0, 16.0]), budget=16).round(3).tolist()  # σ is 1 and 4
        [2.0, 8.0]
    """
    log_sigmas = np.log(variances) / 2
    # Reverse water-filling: the step that spends the budget on the n widest, for the n that fits.
    widest = np.cumsum(np.sort(log_sigmas)[::-1])
    log_step = ((widest - np.log(budget)) / np.arange(1, len(widest) + 1)).max()
    return np.exp(np.maximum(log_sigmas - log_step, 0))


def whole_levels(variances: np.ndarray, budget: int) -> np.ndarray:
    """Return the whole levels near the ideal with least Σ variance / levels², within the budget.

    Dimensions are added one by one, keeping each choice that none beats in both size and error.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.quantizers.allocation import whole_levels
        >>> whole_levels(np.array([1.0, 4.0]), budget=20).tolist()  # the ideal is 3.16 and 6.32
        [3, 6]
    """
    sizes, errors, choices = np.ones(1), np.zeros(1), np.ones((1, 0), np.int64)
    for variance, ideal in zip(variances, ideal_levels(variances, budget), strict=True):
        levels = np.unique(np.clip(int(ideal) + np.arange(-1, 3), 1, MOST_LEVELS))
        sizes = np.multiply.outer(sizes, levels).ravel()
        errors = np.add.outer(errors, variance / levels**2).ravel()
        kept = np.lexsort((errors, sizes))[: np.count_nonzero(sizes <= budget)]
        kept = kept[np.diff(np.minimum.accumulate(errors[kept]), prepend=np.inf) < 0]
        sizes, errors = sizes[kept], errors[kept]
        choices = np.column_stack([choices[kept // len(levels)], levels[kept % len(levels)]])
    return choices[-1]
