"""These blocks recognize speech with Whisper or wav2vec2, and can tell the model what was lost.

torch is imported only when a model runs.
"""

from .recognizers import AdaptedRecognizer, PretrainedRecognizer

__all__ = ["AdaptedRecognizer", "PretrainedRecognizer"]
