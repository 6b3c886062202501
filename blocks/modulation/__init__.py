"""These blocks turn bits into radio symbols, and received symbols into soft bits."""

from .qam import Demodulate, Modulate

__all__ = ["Demodulate", "Modulate"]
