"""The binary erasure channel and the binary symmetric channel."""

import math
from functools import cache, partial
from typing import Any, Self, get_type_hints

import numpy as np
from pydantic import Field, model_validator

from ..block import Channel
from ..clock import untimed
from ..errors import BadInput
from ..layout import Layout
from ..streams import Bits, Codewords, Stream
from ..streams.interleaved import InterleavedCodewords
from .loss import Probability

Sent = Codewords | InterleavedCodewords | Bits


class BitChannel(Channel):
    """A channel on codewords, interleaved or not, or on the blocks of a long code."""

    def carry(self, sent: Any, rng: np.random.Generator) -> Any:
        """Return what arrives of a stream that is in the order of sending."""
        raise NotImplementedError

    def send(self, stream: Stream, rng: np.random.Generator) -> Any:
        """Return what arrives of any stream."""
        if isinstance(stream, InterleavedCodewords):
            return stream.through(partial(self.carry, rng=rng))
        return self.carry(stream, rng)

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return with_errors(inputs["codewords"], True)

    def output_type(self, declared: type, inputs: dict[str, Any]) -> type:
        kind = inputs["codewords"]
        return get_type_hints(getattr(kind, "lose", kind.delivered))["return"]


def with_errors(sent: Layout, errors: bool) -> Layout:
    """Return the layout after a channel. Only that of codewords says whether bits may be wrong."""
    return sent if "stages" in sent else sent | {"errors": errors}


class FlippingChannel(BitChannel):
    """A channel that flips bits. The receiver knows its mean error rate, and no more."""

    @property
    def error_rate(self) -> float:
        """The mean share of the bits that are flipped."""
        raise NotImplementedError

    def flips(self, bits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return true for each flipped bit, given the number of bits in each utterance."""
        raise NotImplementedError

    def process(self, codewords: Sent, rng: np.random.Generator) -> Stream:
        return self.send(codewords, rng)

    def carry(self, sent: Any, rng: np.random.Generator) -> Any:
        p, shape = self.error_rate, sent.bits.shape
        reliability = math.log1p(-p) - math.log(p) if p else math.inf
        return sent.flipped(self.flips(sent.lengths * shape[1], rng).reshape(shape), reliability)


class Bec(BitChannel):
    """Erase each bit independently: the binary erasure channel.

    The channel is that of Elias, "Coding for two noisy channels". The parameter `excess` is the
    mean number of excess erasures, e_ex in Table 1 of Subramaniam, Gardner and Rao, "Joint
    source-channel decoding of speech spectrum parameters over erasure channels using Gaussian
    mixture models". Here it is the mean of max(0, e - (n - k)) for e erasures in a frame. That
    equals their eq. 5 only when n = k:

        e_ex = n p - (n - k)

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.channels import Bec
        >>> from fadeline.blocks.codes import LinearCode, RandomBits
        >>> source, rng = RandomBits(k=4, runs=1, frames=20_000), np.random.default_rng(0)
        >>> words = LinearCode(name="none").process(source.process(source.catalog().test, rng))
        >>> received = Bec(excess=1).process(words, rng)  # one of a frame's four bits
        >>> round(float((received.gains == 0).mean()), 2)
        0.25
    """

    p: Probability | None = Field(None, description="The probability that a bit is erased.")
    excess: float | None = Field(
        None, ge=0, description="The mean number of excess erasures in a frame, in place of p."
    )

    @model_validator(mode="after")
    def _is_set_once(self) -> Self:
        if (self.p is None) == (self.excess is None):
            raise ValueError("give either p or excess")
        return self

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        k = inputs["codewords"].get("k", math.inf)
        if self.excess and self.excess > k:
            raise BadInput(f"excess can be at most the index's {k} bits, not {self.excess:g}.")
        if self.excess is not None and "stages" in inputs["codewords"]:
            raise BadInput("excess is for short codes. Give p.")
        return with_errors(inputs["codewords"], False)

    def process(self, codewords: Sent, rng: np.random.Generator) -> Stream:
        return self.send(codewords, rng)

    def carry(self, sent: Any, rng: np.random.Generator) -> Any:
        p = self.p if self.excess is None else probability_for(self.excess, sent.code.n, sent.k)
        return sent.lose(rng.random(sent.bits.shape) < (p or 0))


@cache
@untimed()
def probability_for(excess: float, n: int, k: int) -> float:
    """Return the erasure probability that causes these mean excess erasures.

    Example:

        >>> from fadeline.blocks.channels.binary import probability_for
        >>> round(probability_for(excess=0.25, n=2, k=1), 3)  # both bits must go, so excess = p²
        0.5
    """
    if n == k or excess in (0, k):
        return excess / k
    from scipy.optimize import brentq
    from scipy.special import bdtrc

    # The mean of a count is the sum of its tail probabilities.
    return brentq(lambda p: bdtrc(np.arange(n - k, n), n, p).sum() - excess, 0, 1)


class Bsc(FlippingChannel):
    """Flip each bit independently: the binary symmetric channel.

    This is one of the two channels of Elias, "Coding for two noisy channels". The receiver knows
    `p`, so every bit of the output has the reliability ln((1 - p) / p).
    """

    p: float = Field(ge=0, le=0.5, description="The probability that a bit is flipped.")

    @property
    def error_rate(self) -> float:
        return self.p

    def flips(self, bits: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return rng.random(bits.sum()) < self.p
