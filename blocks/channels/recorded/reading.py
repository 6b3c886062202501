"""Telling the form of a recorded network from its content, and reading it."""

from pathlib import Path

from ...contents import start_of
from ...errors import BadInput
from ..limits import LARGEST_TEXT, require_short_text
from ..trace_cells import digits_of
from ..trace_g192 import ERASURES, g192_losses
from .capture_records import is_capture
from .log_columns import Columns
from .log_table import log_table
from .logs import is_loss_trace, is_rtp_log, log_streams, network_of_times
from .network import RecordedNetwork
from .rtp_streams import choose_stream
from .rtp_timing import network_of_rtp

_LARGEST_CAPTURE = 2048 << 20


def read_network(
    path: Path,
    stream: str | None = None,
    clock_rate: int | None = None,
    column: int | str | None = None,
    period_ms: float | None = None,
) -> RecordedNetwork:
    """Read a capture of RTP, a log of times or a list of delays, so that it can be played."""
    network = read_for_description(path, stream, clock_rate, column, period_ms)
    if network.period is None:
        raise BadInput(
            f"{path}: lists delays without times. Set period_ms to the time from one to the next."
        )
    return network


def read_for_description(
    path: Path,
    stream: str | None = None,
    clock_rate: int | None = None,
    column: int | str | None = None,
    period_ms: float | None = None,
) -> RecordedNetwork:
    """Read as `read_network` does, but accept a list of delays whose period is unknown."""
    if clock_rate is not None and not 1 <= clock_rate <= 10**9:
        raise BadInput(f"{path}: clock_rate is {clock_rate}. Set it in Hz, as in 48000.")
    if period_ms is not None and not 1e-6 <= period_ms <= 1e9:
        raise BadInput(f"{path}: period_ms is {period_ms}. Set it to a positive time, as in 20.")
    if has_capture(path):
        from .capture import capture_streams  # Only captures need dpkt.

        _refuse_unused(path, "a capture", column=column, period_ms=period_ms)
        _check_size(path, _LARGEST_CAPTURE)
        return network_of_rtp(path, choose_stream(path, capture_streams(path), stream), clock_rate)
    log = _read_log(path)
    if not log.table.rows:
        raise BadInput(f"{path}: has no rows of numbers. Give pcap, pcapng or a log in UTF-8 text.")
    if is_loss_trace(log):
        raise _loss_trace(path)
    log.check_width()
    if is_rtp_log(log):
        _refuse_unused(path, "a log of RTP", period_ms=period_ms)
        streams = log_streams(log, column)
        return network_of_rtp(path, choose_stream(path, streams, stream), clock_rate)
    _refuse_unused(path, "not RTP", stream=stream, clock_rate=clock_rate)
    return network_of_times(log, column, period_ms)


def has_capture(path: Path) -> bool:
    """Tell whether a file is pcap or pcapng."""
    return is_capture(start_of(path, 12))


def has_times(path: Path) -> bool:
    """Tell whether a file is more like a log of times or delays than like a loss trace."""
    try:
        log = _read_log(path)
    except BadInput:
        return False
    if is_loss_trace(log):
        return False
    if is_rtp_log(log) or not {"delay", "rtt", "sent", "arrival"}.isdisjoint(log.roles):
        return True
    # A broken loss trace still has a column of little but 0s and 1s.
    rows = [row.cells for row in log.table.rows if row.cells]
    with_flags = sum(any(len(digits_of(cell)) == 1 for cell in row) for row in rows)
    in_runs = sum(any(len(digits_of(cell)) > 3 for cell in row) for row in rows)
    return len(rows) > 2 and 2 * (with_flags + in_runs) < len(rows)


def _read_log(path: Path) -> Columns:
    data = start_of(path, LARGEST_TEXT + 1)
    require_short_text(path, data, "capture")
    if g192_losses(path, data, ERASURES) is not None:
        raise _loss_trace(path)
    if b"\0" in data:
        raise BadInput(
            f"{path}: is not pcap, pcapng or UTF-8 text. Unpack it if it is compressed, or save "
            "it as CSV in UTF-8."
        )
    return Columns(path, log_table(data.decode("utf-8-sig", errors="replace")))


def _check_size(path: Path, largest: int) -> None:
    if path.stat().st_size > largest:
        raise BadInput(
            f"{path}: is over the {largest >> 20:,} MiB that a capture may have. Keep only the "
            "headers with: editcap -s 128 FILE small.pcapng"
        )


def _refuse_unused(path: Path, form: str, **parameters: object) -> None:
    if given := [name for name, value in parameters.items() if value is not None]:
        raise BadInput(f"{path}: is {form}. Leave out {' and '.join(given)}, which cannot apply.")


def _loss_trace(path: Path) -> BadInput:
    return BadInput(
        f"{path}: is a loss trace, and holds no delays. Play it with the trace block. If its "
        "values are delays, head them delay_ms."
    )
