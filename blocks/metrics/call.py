"""What a call costs on the wire, and how much of it was concealed."""

from pydantic import Field

from ..block import Metric
from ..counts import Counts, Tally
from ..streams import Audio, Packets

_TRIAL = 0.02
"""The seconds of sound that count as one trial, since samples are not lost one by one."""


class BitRate(Metric):
    """Measure the bits a second on the wire, with headers, protection and whatever was resent.

    Lost packets count, since they were sent. The further figure `payload` leaves out the headers.
    """

    better_when = "lower"

    header_bytes: int = Field(
        40, ge=0, le=1000, description="The size of a packet's IPv4, UDP and RTP headers."
    )

    def process(self, packets: Packets) -> Counts:
        seconds = packets.period * packets.sums(packets.holds_speech)
        payload = 8 * packets.sums(packets.sizes)
        headers = 8 * self.header_bytes * packets.sums(packets.sends)
        return Counts(
            Tally(payload + headers, seconds, "bit/s", "mean"),
            payload=Tally(payload, seconds, "bit/s", "mean"),
        )


class Concealed(Metric):
    """Measure the share of the speech that did not arrive. Speech that FEC recovered did arrive."""

    def process(self, audio: Audio) -> Counts:
        samples = _TRIAL * audio.rate
        return Counts(Tally(audio.sums(audio.missing) / samples, audio.lengths / samples))
