"""Transforms change the rate of sound, or the mean, axes, rate and derivatives of features."""

from .decimate import Decimate
from .decorrelate import Decorrelate
from .deltas import Deltas
from .normalize import Normalize
from .resample import Resample
from .upsample import Upsample

__all__ = ["Decimate", "Decorrelate", "Deltas", "Normalize", "Resample", "Upsample"]
