"""The level of speech while it is active."""

import numpy as np

FRAME = 0.02  # seconds
MARGIN_DB = 15.9  # that of ITU-T P.56
FEWEST_FRAMES = 5  # so that a click does not pass for all of the speech


def active_power(wave: np.ndarray, rate: int) -> float:
    """Return the mean power of the 20 ms frames that hold speech, or 0 for digital silence.

    Frames count as speech from the loudest down, until the next lies 15.9 dB under the mean of
    those taken. A frame's power is its variance, so a constant offset does not count.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.sound.level import active_power
        >>> speech, pause = np.tile([0.5, -0.5], 800), np.zeros(1600)
        >>> active_power(np.concatenate([speech, pause]), rate=8000)  # the pause does not count
        0.25
    """
    size = min(round(FRAME * rate), len(wave))
    if size == 0:
        return 0.0
    frames = wave[: len(wave) - len(wave) % size].reshape(-1, size)
    power = np.sort(frames.var(axis=1, dtype=np.float64))[::-1]
    taken = np.arange(1, len(power) + 1)
    mean = np.cumsum(power) / taken
    following = np.append(power[1:], 0)
    enough = taken >= min(FEWEST_FRAMES, len(power))
    return float(mean[np.argmax(enough & (following <= mean * 10 ** (-MARGIN_DB / 10)))])
