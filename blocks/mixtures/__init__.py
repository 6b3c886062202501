"""Gaussian mixtures with full covariances: the source model of Subramaniam et al., section 2."""

from .densities import (
    Conditional,
    Gaussians,
    Mixture,
    conditional,
    linear_predictor,
    marginal,
    moments,
    whiteners,
)
from .joint import fit_joint, successive_pairs

__all__ = [
    "Conditional",
    "Gaussians",
    "Mixture",
    "conditional",
    "fit_joint",
    "linear_predictor",
    "marginal",
    "moments",
    "successive_pairs",
    "whiteners",
]
