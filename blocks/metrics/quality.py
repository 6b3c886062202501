"""Estimates of how intelligible and how good speech is, by their authors' or others' packages."""

import threading
import warnings
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from ..block import Metric
from ..counts import Counts, Tally
from ..errors import BadInput
from ..extras import require_extra
from ..layout import Layout
from ..streams import Audio

_SLACK = 0.001
"""The seconds by which resampling there and back may change a length."""
_SHORTEST = 0.25
"""No measure here can score fewer seconds than this."""
_TOO_SHORT = 1e-5
"""What pystoi returns for an utterance that it cannot score."""
_LONGEST_FOR_PESQ = 19
"""Seconds. PESQ's code overruns its arrays after 50 stretches of speech, which can take 19.4 s."""
_GLOBAL_GENERATOR = threading.Lock()


def _counts(scores: Iterable[float | None]) -> Counts:
    """Take the mean over utterances. None stands for one that could not be scored."""
    values = np.array(list(scores), float)
    scored = np.isfinite(values)
    return Counts(
        Tally(np.where(scored, values, 0), scored.astype(float), kind="mean"),
        unscored=Tally(~scored, np.ones(len(values))),
    )


def _pairs(reference: Audio, test: Audio) -> list[tuple[np.ndarray, np.ndarray]]:
    if (abs(reference.lengths - test.lengths) > _SLACK * reference.rate).any():
        raise BadInput("'reference' and 'test' differ in length. Give the same speech.")
    waves = zip(reference.split(reference.samples), test.split(test.samples), strict=True)
    return [(a[: len(b)], b[: len(a)]) for a, b in waves]


def _require_rate(inputs: dict[str, Layout], rates: tuple[int, ...] = ()) -> None:
    known = {layout["rate"] for layout in inputs.values() if "rate" in layout}
    if len(known) > 1:
        raise BadInput("'reference' and 'test' differ in rate. Put 'resample' before one.")
    if rates and known - set(rates):
        raise BadInput(
            f"this measure needs {' or '.join(map(str, rates))} Hz, not {known.pop()}. "
            "Set the corpus's rate, or put 'resample' before it."
        )


def _is_speech(wave: np.ndarray, rate: int) -> bool:
    return len(wave) >= _SHORTEST * rate and bool(wave.any())


class Stoi(Metric):
    """Measure short-time objective intelligibility, from 0 to 1, as the mean over utterances.

    It is pystoi's version of Taal, Hendriks, Heusdens and Jensen, "An algorithm for intelligibility
    prediction of time-frequency weighted noisy speech". An utterance with under 0.4 s of speech is
    unscored.
    """

    better_when = "higher"

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        _require_rate(inputs)
        return {}

    def process(self, reference: Audio, test: Audio) -> Counts:
        return _counts(self._score(*pair, test.rate) for pair in _pairs(reference, test))

    def _score(self, reference: np.ndarray, test: np.ndarray, rate: int) -> float | None:
        from pystoi import stoi  # slow to import

        if not _is_speech(reference, rate):
            return None
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Not enough STFT frames")
            score = stoi(reference.astype(float), test.astype(float), rate)
        return None if score == _TOO_SHORT else score


class Pesq(Metric):
    """Measure speech quality by PESQ, as the mean over utterances. It needs the extra `pesq`.

    The standard is ITU-T P.862, "Perceptual evaluation of speech quality (PESQ): An objective
    method for end-to-end speech quality assessment of narrow-band telephone networks and speech
    codecs". At 16 kHz it is the wideband measure of P.862.2. An utterance in which PESQ finds no
    speech, or of which nothing is heard, is unscored. The standard's code is not safe beyond 19 s,
    so a longer utterance gets the mean score of equal pieces of at most that length.
    """

    better_when = "higher"

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_extra("pesq", "pesq")
        _require_rate(inputs, (8000, 16000))
        return {}

    def process(self, reference: Audio, test: Audio) -> Counts:
        return _counts(self._score(*pair, test.rate) for pair in _pairs(reference, test))

    def _score(self, reference: np.ndarray, test: np.ndarray, rate: int) -> float | None:
        from pesq import PesqError, pesq

        count, scores = len(test) // (_LONGEST_FOR_PESQ * rate) + 1, []
        pieces = zip(np.array_split(reference, count), np.array_split(test, count), strict=True)
        for said, heard in pieces:
            if _is_speech(said, rate):
                if not heard.any():
                    return None
                with suppress(PesqError):
                    scores.append(pesq(rate, said, heard, "wb" if rate == 16000 else "nb"))
        return float(np.mean(scores)) if scores else None


class Plcmos(Metric):
    """Estimate listeners' opinion of concealment, from 1 to 5. It needs the extra `neural`.

    The model is that of Diener et al., "PLCMOS - a data-driven non-intrusive metric for the
    evaluation of packet loss concealment algorithms", from Microsoft's package speechmos. It needs
    no reference. Every utterance is judged by the same simulated listeners. An utterance that is
    silent or very short is unscored.
    """

    better_when = "higher"

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        require_extra("neural", "speechmos", "onnxruntime")
        _require_rate(inputs, (16000,))
        return {}

    def process(self, audio: Audio) -> Counts:
        return _counts(map(self._score, audio.split(audio.samples)))

    def _score(self, wave: np.ndarray) -> float | None:
        from speechmos import plcmos

        if not _is_speech(wave, 16000):
            return None
        # The package draws its listeners from NumPy's global generator.
        with _GLOBAL_GENERATOR:
            state = np.random.get_state()
            np.random.seed(0)
            try:
                return plcmos.run(wave.clip(-1, 1), 16000)["plcmos"]
            finally:
                np.random.set_state(state)
