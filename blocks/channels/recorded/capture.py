"""Finding the RTP headers in a capture. No address and no payload leaves this module."""

import struct
from array import array
from pathlib import Path

import dpkt
import numpy as np

from ...errors import BadInput
from ..limits import MOST_PACKETS
from .capture_records import records
from .rtp_streams import RtpPackets, split_streams

_ETHERNET, _COOKED, _COOKED_2 = 1, 113, 276
_BYTES_BEFORE_IP = {0: 4, 108: 4, 12: 0, 14: 0, 101: 0, 228: 0, 229: 0}  # loopback and raw IP
_LINK_TYPES = {_ETHERNET, _COOKED, _COOKED_2, *_BYTES_BEFORE_IP}
_NAME_SERVICE_PORTS = {53, 137, 5353, 5355}
_RTCP_TYPES = range(64, 96)  # RFC 5761, section 4
_HEADER = struct.Struct(">BBHII")


def capture_streams(path: Path) -> list[RtpPackets]:
    """Return the RTP streams in a capture, of which there is at least one."""
    rows = array("d")
    frames = datagrams = short = 0
    unknown_link = None
    for seconds, link_type, frame in records(path):
        frames += 1
        if link_type not in _LINK_TYPES:
            unknown_link = link_type
        elif (udp := _udp(link_type, frame)) is not None:
            datagrams += 1
            if len(udp.data) < _HEADER.size:
                short += udp.ulen >= 8 + _HEADER.size
            elif _NAME_SERVICE_PORTS.isdisjoint((udp.sport, udp.dport)):
                first, second, sequence, timestamp, ssrc = _HEADER.unpack_from(udp.data)
                # The version, 2, also rules out STUN, DTLS and ZRTP.
                if first >> 6 == 2 and second & 0x7F not in _RTCP_TYPES:
                    rows.extend((seconds, sequence, timestamp, second & 0x7F, ssrc))
        if len(rows) > 5 * MOST_PACKETS:
            raise BadInput(
                f"{path}: has over {MOST_PACKETS:,} RTP packets. Save one call of it with tshark."
            )
    arrivals, *fields = np.frombuffer(rows).reshape(-1, 5).T
    packets = RtpPackets(arrivals, *(field.astype(np.int64) for field in fields))
    if streams := [stream for stream in split_streams(packets) if _counts_up(stream)]:
        return streams
    if unknown_link is not None:
        remedy = f"Link type {unknown_link} is not read: capture Ethernet, Linux cooked or raw IP."
    elif short:
        remedy = "Packets are cut inside the RTP header: capture at least 128 bytes of each."
    else:
        remedy = "Capture a call's media, over UDP and outside any tunnel."
    raise BadInput(
        f"{path}: has no RTP stream in its {frames:,} packets, of which {datagrams:,} are UDP. "
        f"{remedy}"
    )


def _udp(link_type: int, frame: bytes) -> dpkt.udp.UDP | None:
    """Return the frame's UDP datagram, or None if it has none or is malformed."""
    # Cooked headers are rewritten as Ethernet's, since dpkt finds VLAN tags only there.
    if link_type == _COOKED:
        frame = bytes(12) + frame[14:]
    elif link_type == _COOKED_2:
        frame = bytes(12) + frame[:2] + frame[20:]
    try:
        if link_type in _BYTES_BEFORE_IP:
            packet = frame[_BYTES_BEFORE_IP[link_type] :]
            ip = dpkt.ip6.IP6(packet) if packet[0] >> 4 == 6 else dpkt.ip.IP(packet)
        else:
            ip = dpkt.ethernet.Ethernet(frame).data
    except Exception:  # On malformed frames, dpkt raises many built-in errors besides its own.
        return None
    is_udp = isinstance(ip, dpkt.ip.IP | dpkt.ip6.IP6) and isinstance(ip.data, dpkt.udp.UDP)
    return ip.data if is_udp else None


def _counts_up(stream: RtpPackets) -> bool:
    """Tell whether sequence numbers lie close together, as other UDP's bytes there do not."""
    steps = np.diff(np.unique(stream.sequence))
    return len(steps) >= 4 and bool(np.median(steps) <= 10) and bool(np.ptp(stream.timestamp))
