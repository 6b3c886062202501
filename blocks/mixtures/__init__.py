"""Gaussian mixtures with full covariances: the source model of Subramaniam et al., section 2."""

from .densities import Conditional, Mixture, conditional, linear_predictor, marginal, moments
from .joint import fit_joint, successive_pairs

__all__ = [
    "Conditional",
    "Mixture",
    "conditional",
    "fit_joint",
    "linear_predictor",
    "marginal",
    "moments",
    "successive_pairs",
]
