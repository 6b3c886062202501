"""Losses in bursts."""

import numba
import numpy as np
from pydantic import Field, model_validator

from ..errors import BadInput
from ..layout import Layout
from ..streams import Packets, offsets_of
from ..streams.network import Hop
from .loss import Loss, Probability

_SLOT_MS = 1.0
"""On Packets, bursts that are given in time start and end on a grid this fine."""


class Gilbert(Loss):
    """Lose frames, symbols, bits or packets in bursts: the Gilbert-Elliott channel.

    The model is that of Gilbert, "Capacity of a burst-noise channel", and Elliott, "Estimates of
    error rates for codes on burst-noise channels". It is the channel of Fig. 2 in Bernard and
    Alwan, "Channel noise robustness for low-bitrate remote speech recognition". Each utterance
    starts from the stationary distribution. The probabilities of the bad state and of a loss are:

        P_B = p_gb / (p_gb + p_bg)
        P_E = (1 - P_B) p_good + P_B p_bad

    Give those four probabilities, or else `loss` and `burst`. In the second form, a packet is lost
    exactly when the state is bad, and p_bg = 1 / burst. With `burst_ms`, the bursts fall at the
    same times whatever the length of the Packets. The output has the type that `erasure` would
    give.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.channels import Gilbert
        >>> channel = Gilbert(p_gb=0.05, p_bg=0.2, p_good=0.1, p_bad=0.8)  # P_E = 0.24
        >>> lost = channel.draw(np.array([200_000]), np.random.default_rng(0))
        >>> round(float(lost.mean()), 2)
        0.24
    """

    loss: Probability | None = Field(None, description="The mean share that is lost.")
    burst: float | None = Field(None, ge=1, description="The mean number of packets in a burst.")
    burst_ms: float | None = Field(
        None, ge=1, description="The mean duration of a burst, in place of burst."
    )
    p_gb: Probability | None = Field(
        None, description="The probability of going from the good state to the bad."
    )
    p_bg: Probability | None = Field(
        None, description="The probability of going from the bad state to the good."
    )
    p_good: Probability | None = Field(
        None, description="The probability of loss in the good state."
    )
    p_bad: Probability | None = Field(None, description="The probability of loss in the bad state.")

    @model_validator(mode="after")
    def _is_one_channel(self) -> "Gilbert":
        given = [p is not None for p in (self.p_gb, self.p_bg, self.p_good, self.p_bad)]
        if self.p_gb == self.p_bg == 0:
            raise ValueError("p_gb and p_bg cannot both be 0: neither state would be the start")
        bursts = [length for length in (self.burst, self.burst_ms) if length]
        if self.loss is None and not bursts and any(given):
            if not all(given):
                raise ValueError(
                    "give all of p_gb, p_bg, p_good and p_bad. With p_good: 0 and p_bad: 1 the "
                    "bad state is the loss, as in netem; Bernard and Alwan have 0.1 and 0.8"
                )
        elif self.loss is None or len(bursts) != 1 or any(given):
            raise ValueError(
                "give either loss and burst (or burst_ms), or p_gb, p_bg, p_good and p_bad"
            )
        elif self.burst and 1 > self.loss > self.burst / (self.burst + 1):
            raise ValueError(
                f"a packet arrives between any two bursts, so with loss: {self.loss:g}, burst "
                f"must be at least {self.loss / (1 - self.loss):.4g}"
            )
        return self

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        known = inputs["stream"]
        if self.packet_ms:
            self.with_packets_of(self.packet_ms / 1000)
        elif "period" in known and "codec" not in known and self.unit == "frame":
            self.with_packets_of(known["period"] * self.packet)
        return super().layout(inputs)

    def with_packets_of(self, seconds: float) -> Loss:
        if not (self.burst_ms and self.loss is not None):
            return self
        least = 1000 * seconds * (max(1, self.loss / (1 - self.loss)) if self.loss < 1 else 1)
        if not self.burst_ms >= least - 1e-9:
            raise BadInput(
                f"with this loss and packets of {1000 * seconds:g} ms, burst_ms must be at least "
                f"{least:.4g}."
            )
        return self.model_copy(update={"burst": self.burst_ms / 1000 / seconds, "burst_ms": None})

    def hop(self, packets: Packets, seed: int, starts: np.ndarray | None) -> Hop:
        fine = self.burst_ms and not self.packet_ms
        channel = self.model_copy(update={"packet_ms": _SLOT_MS}) if fine else self
        return Loss.hop(channel, packets, seed, starts)

    @property
    def probabilities(self) -> tuple[float, ...]:
        """The channel as p_gb, p_bg, p_good and p_bad, however it was given."""
        if self.loss is None or self.burst is None:
            return tuple(p or 0.0 for p in (self.p_gb, self.p_bg, self.p_good, self.p_bad))
        if self.loss == 1:
            return 1.0, 0.0, 0.0, 1.0
        return self.loss / (1 - self.loss) / self.burst, 1 / self.burst, 0.0, 1.0

    def states(self, packets: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return true for each packet sent in the bad state."""
        p_gb, p_bg, _, _ = self.probabilities
        return _markov_chain(rng.random(packets.sum()), offsets_of(packets), p_gb, p_bg)

    def draw(self, packets: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        bad, (_, _, p_good, p_bad) = self.states(packets, rng), self.probabilities
        return rng.random(len(bad)) < np.where(bad, p_bad, p_good)


@numba.njit(cache=True, nogil=True)
def _markov_chain(uniform: np.ndarray, offsets: np.ndarray, p_gb: float, p_bg: float) -> np.ndarray:
    bad = np.empty(len(uniform), np.bool_)
    for u in range(len(offsets) - 1):
        p = p_gb / (p_gb + p_bg)
        for t in range(offsets[u], offsets[u + 1]):
            bad[t] = uniform[t] < p
            p = 1 - p_bg if bad[t] else p_gb
    return bad
