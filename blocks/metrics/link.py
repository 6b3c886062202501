"""Error rates of a link."""

from typing import cast

import numpy as np

from ..block import Metric
from ..counts import Counts, Tally
from ..errors import BadInput
from ..layout import Layout, is_same
from ..streams import Bits, Blocks, Candidates, Codewords, Indices, Received, SoftBits, Stream, View


class LinkMetric(Metric):
    """A metric between two ends of one link."""

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        sent, arrived = inputs.values()
        for fact in ("k", "n", "period", "stages"):
            if fact in sent and not is_same(fact, sent[fact], arrived.get(fact, sent[fact])):
                values = "" if fact == "stages" else f" ({sent[fact]:g} and {arrived[fact]:g})"
                raise BadInput(
                    f"its inputs differ in {fact}{values}. Take both from the same link."
                )
        return {}

    def output_type(self, declared: type, inputs: dict[str, type[Stream]]) -> type:
        sent, arrived = inputs.values()
        if issubclass(sent, Blocks) != issubclass(arrived, Blocks):
            raise BadInput(
                f"{sent.__name__} cannot be compared with {arrived.__name__}. "
                "Take both from the same stage of the link."
            )
        return declared


class BitErrors(LinkMetric):
    """Measure the bit error rate. Erased bits are counted apart.

    For a short code it is the raw rate, before any decoding. A long code's bits can be compared at
    any stage, such as before its encoder and after its decoder.
    """

    def process(self, sent: Codewords | Bits, received: Received | SoftBits | Bits) -> Counts:
        bits = sent.lengths * sent.bits.shape[1]
        erased = (
            np.zeros_like(bits) if isinstance(received, Bits) else _count(sent, received.erased)
        )
        wrong = _count(sent, _wrong_bits(sent, received))
        return Counts(Tally(wrong, bits), erased=Tally(erased, bits))

    def utterance_view(self, sent: Codewords | Bits, received: Received | SoftBits | Bits) -> View:
        return View(period=sent.period, lost=_wrong_bits(sent, received), lost_title="wrong bits")


def _wrong_bits(sent: Codewords | Bits, received: Received | SoftBits | Bits) -> np.ndarray:
    wrong = received.bits != sent.bits
    return wrong if isinstance(received, Bits) else wrong & ~received.erased


class FrameErrors(LinkMetric):
    """Measure the share of frames, or of a long code's blocks, that are wrong or erased.

    Its further figures are the correct decodings (CD), detected errors (ED) and undetected errors
    (UE) of Fig. 1 in Bernard and Alwan, "Channel noise robustness for low-bitrate remote speech
    recognition".
    """

    def process(self, sent: Indices | Bits, test: Candidates | SoftBits | Bits) -> Counts:
        wrong, detected = _wrong_and_detected(sent, test)
        frames, erased = sent.lengths, _count(sent, detected)
        undetected = _count(sent, wrong & ~detected)
        return Counts(
            Tally(erased + undetected, frames),
            correct=Tally(erased + undetected, frames, kind="accuracy"),
            erased=Tally(erased, frames),
            undetected=Tally(undetected, frames),
        )

    def utterance_view(self, sent: Indices | Bits, test: Candidates | SoftBits | Bits) -> View:
        wrong, detected = _wrong_and_detected(sent, test)
        return View(period=sent.period, lost=wrong | detected, lost_title="wrong or erased frames")


def _wrong_and_detected(
    sent: Indices | Bits, test: Candidates | SoftBits | Bits
) -> tuple[np.ndarray, np.ndarray]:
    """Mark the frames that are decoded wrongly, and those that the receiver knows it has lost."""
    if isinstance(test, Candidates):
        return test.best() != cast(Indices, sent).indices, test.erased
    wrong = (test.bits != cast(Bits, sent).bits).any(axis=1)
    if isinstance(test, SoftBits):
        return wrong, test.failed | test.fewer_than(test.n)
    return wrong, test.failed


def _count(stream: Stream, marks: np.ndarray) -> np.ndarray:
    return np.array([np.count_nonzero(part) for part in stream.split(marks)])
