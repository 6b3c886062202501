"""The few calls of libopus that a codec block needs. PyAV's own interface cannot conceal."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_int, c_int16, c_void_p
from functools import cache
from pathlib import Path

import numpy as np

from ..clock import untimed
from ..errors import BadInput

# These are the numbers of opus_defines.h.
SET_BITRATE, SET_COMPLEXITY, SET_FEC, SET_EXPECTED_LOSS, SET_DTX = 4002, 4010, 4012, 4014, 4016
SET_SIGNAL, SIGNAL_VOICE = 4024, 3001
_GET_LOOKAHEAD, _VOIP, _NARROWBAND = 4027, 2048, 1101
_BANDS_HZ = (4000, 6000, 8000, 12000, 20000)
_MOST_BYTES, _MOST_FRAMES = 4000, 48
_FIRST_CELT_CONFIGURATION, _FRAME_COUNT_CODE = 16, 0b11  # RFC 6716, section 3.1

_SIGNATURES = {
    "opus_get_version_string": (c_char_p, []),
    "opus_strerror": (c_char_p, [c_int]),
    "opus_encoder_create": (c_void_p, [c_int, c_int, c_int, POINTER(c_int)]),
    "opus_decoder_create": (c_void_p, [c_int, c_int, POINTER(c_int)]),
    "opus_encoder_destroy": (None, [c_void_p]),
    "opus_decoder_destroy": (None, [c_void_p]),
    # These two are variadic, so only their fixed arguments are declared.
    "opus_encoder_ctl": (c_int, [c_void_p, c_int]),
    "opus_decoder_ctl": (c_int, [c_void_p, c_int]),
    "opus_encode_float": (c_int, [c_void_p, c_void_p, c_int, c_void_p, c_int]),
    "opus_decode_float": (c_int, [c_void_p, c_char_p, c_int, c_void_p, c_int, c_int]),
    "opus_packet_parse": (c_int, [c_char_p, c_int, c_void_p, c_void_p, c_void_p, POINTER(c_int)]),
    "opus_packet_get_bandwidth": (c_int, [c_char_p]),
    "opus_packet_get_samples_per_frame": (c_int, [c_char_p, c_int]),
}


class Libopus:
    """One build of the library."""

    def __init__(self, path: Path) -> None:
        try:
            self.calls = ctypes.CDLL(str(path))
            for name, (returns, arguments) in _SIGNATURES.items():
                function = getattr(self.calls, name)
                function.restype, function.argtypes = returns, arguments
        except (OSError, AttributeError) as error:
            raise BadInput(
                f"{path}: is no build of libopus for this machine ({error}). "
                "Give the path of one, or leave out 'library' to use the one that PyAV brings."
            ) from None
        self.version: str = self.calls.opus_get_version_string().decode()

    def lookahead(self, rate: int) -> int:
        """Return the samples by which the decoder's output lags the encoder's input."""
        with self._coder("encoder", {}, rate, 1, _VOIP) as encoder:
            self.calls.opus_encoder_ctl(encoder, _GET_LOOKAHEAD, byref(samples := c_int()))
        return samples.value

    def encode(self, frames: np.ndarray, rate: int, settings: dict[int, int]) -> list[bytes]:
        """Encode one utterance's frames, (frames, samples) float32 in C order."""
        encode, out = self.calls.opus_encode_float, ctypes.create_string_buffer(_MOST_BYTES)
        payloads, written = [], memoryview(out)
        with self._coder("encoder", settings, rate, 1, _VOIP) as encoder:
            for frame in _addresses(frames):
                length = self._checked(encode(encoder, frame, frames.shape[1], out, _MOST_BYTES))
                payloads.append(written[:length].tobytes())
        return payloads

    def decode(
        self,
        payloads: list[bytes],
        from_fec: list[bool],
        frames: np.ndarray,
        rate: int,
        settings: dict[int, int],
    ) -> None:
        """Decode one utterance into `frames`. A frame with no payload is concealed.

        Where `from_fec` is true, the payload is that of the next frame, and its FEC is decoded.
        """
        decode, size = self.calls.opus_decode_float, frames.shape[1]
        with self._coder("decoder", settings, rate, 1) as decoder:
            for payload, fec, frame in zip(payloads, from_fec, _addresses(frames), strict=True):
                self._checked(decode(decoder, payload or None, len(payload), frame, size, fec))

    def has_fec(self, payload: bytes) -> bool:
        """Read the LBRR flag of RFC 6716, section 4.2.3. Builds before 1.5 have no call for it."""
        if not payload or payload[0] >> 3 >= _FIRST_CELT_CONFIGURATION:
            return False
        # The flag follows one flag of voice activity for each 20 ms.
        flags = max(1, self.calls.opus_packet_get_samples_per_frame(payload, 48000) // 960)
        frame = self._first_frame(payload)
        return bool(frame and frame[0] >> (7 - flags) & 1)

    def _first_frame(self, payload: bytes) -> bytes:
        if not payload[0] & _FRAME_COUNT_CODE:  # Nearly every packet has one frame.
            return payload[1:]
        sizes, first = (c_int16 * _MOST_FRAMES)(), c_int()
        count = self.calls.opus_packet_parse(payload, len(payload), None, None, sizes, byref(first))
        return payload[first.value : first.value + sizes[0]] if count > 0 else b""

    def band_hz(self, payload: bytes) -> int:
        """Return the highest frequency that a packet can hold."""
        return _BANDS_HZ[self.calls.opus_packet_get_bandwidth(payload) - _NARROWBAND]

    @contextmanager
    def _coder(self, side: str, settings: dict[int, int], *arguments: int) -> Iterator[int]:
        create, control, destroy = (
            getattr(self.calls, f"opus_{side}_{action}") for action in ("create", "ctl", "destroy")
        )
        state = create(*arguments, byref(status := c_int()))
        self._checked(status.value)
        try:
            for request, value in settings.items():
                self._checked(control(state, request, c_int(value)))
            yield state
        finally:
            destroy(state)

    def _checked(self, result: int) -> int:
        if result < 0:
            raise BadInput(f"{self.version} answers: {self.calls.opus_strerror(result).decode()}.")
        return result


def _addresses(frames: np.ndarray) -> range:
    step = frames.shape[1] * frames.itemsize
    return range(frames.ctypes.data, frames.ctypes.data + len(frames) * step, step)


@cache
@untimed()
def libopus(path: Path | None) -> Libopus:
    """Load the build at a path, or else the one that PyAV brings."""
    if path:
        return Libopus(path)
    import av.codec.codec  # slow to import

    package = Path(av.__file__).parent
    # Wheels keep their libraries beside or in the package. Other builds link to the system's.
    bundled = [*package.parent.glob("av.libs/*opus*"), *package.glob(".dylibs/*opus*")]
    return Libopus(bundled[0] if bundled else Path(av.codec.codec.__file__))
