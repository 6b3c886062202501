"""The two ends of a call use these blocks to protect, repair, buffer and resend packets."""

from .buffers import AdaptiveBuffer, JitterBuffer
from .parity import Parity
from .redundancy import Redundancy
from .repair import Repair
from .resend import Resend

__all__ = ["AdaptiveBuffer", "JitterBuffer", "Parity", "Redundancy", "Repair", "Resend"]
