"""Undoing a sender's protection."""

from ..block import Block
from ..layout import Layout
from ..streams import Packets


class Repair(Block):
    """Undo redundancy, parity and interleaving, and give back the codec's own packets.

    Each packet arrives at the first moment at which the receiver can have it, by whatever means.
    So the jitter buffer that follows counts a repair only if it is in time. Packets with no
    protection pass as they are.

    Perkins, Hodson and Hardman compare these methods in "A survey of packet loss recovery
    techniques for streaming audio".
    """

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return inputs["packets"] | {"protection": ()}

    def process(self, packets: Packets) -> Packets:
        for protection in reversed(packets.protection):
            packets = protection.repair(packets)
        return packets.replace(protection=())
