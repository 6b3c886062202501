"""PLP and MFCC at 8 kHz, beside Kaldi's compute-plp-feats and compute-mfcc-feats."""

import struct
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from fadeline.blocks import Audio
from fadeline.blocks.frontend import Fbank, Mfcc, Plp

from .measure import MissingPeer, Row, program, timed

# Kaldi keeps the bin nearest each edge of the band and HTK does not: the full band hides that.
OURS: dict[str, Any] = {"low_hz": 0, "floor_db": -200}
KALDI = [
    "--sample-frequency=8000",
    "--dither=0",
    "--window-type=hamming",
    "--low-freq=0",
    "--use-energy=false",
    "--htk-compat=true",
]
TOLERANCE = 0.01


def read_archive(path: Path) -> np.ndarray:
    """All rows of the float matrices in a binary Kaldi archive."""
    data, at, matrices = path.read_bytes(), 0, []
    while at < len(data):
        at = data.index(b" \0BFM ", at) + 6
        height, width = struct.unpack_from("<xixi", data, at)
        matrices.append(np.frombuffer(data, "<f4", height * width, at + 10).reshape(height, width))
        at += 10 + matrices[-1].nbytes
    return np.concatenate(matrices)


def load(paths: list[Path]) -> Audio:
    waves = [soundfile.read(path, dtype="int16")[0] / np.float32(32768) for path in paths]
    return Audio.of([path.stem for path in paths], waves, 8000)


def ours(block: Plp | Mfcc, paths: list[Path], out: Path) -> np.ndarray:
    """From WAV files to a file of features, as Kaldi's programs go."""
    batches = [paths[first : first + 16] for first in range(0, len(paths), 16)]
    values = np.concatenate([block.process(load(batch)).values for batch in batches])
    values.tofile(out)
    return values


def kaldi(tool: str, paths: list[Path], out: Path) -> None:
    listing = "".join(f"{path.stem} {path}\n" for path in paths)
    command = [program(tool), *KALDI, "scp:-", f"ark:{out}"]
    # Kaldi reports failure when given no recordings, which is how its start-up is timed.
    subprocess.run(command, input=listing, text=True, capture_output=True, check=bool(paths))


def rows(data: Path) -> Iterator[Row]:
    folder = data / "speech/librispeech/train"
    sources = sorted(path for path in folder.rglob("*") if path.suffix in (".flac", ".wav"))
    if not sources:
        raise MissingPeer(f"no recordings under {folder}")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "features")
        paths = [Path(scratch, f"{source.stem}.wav") for source in sources]
        for source, path in zip(sources, paths, strict=True):
            soundfile.write(path, *soundfile.read(source, dtype="int16"))
        # Kaldi lacks HTK's floor of 1 on a channel's energy, so frames that touch it differ.
        compared = Fbank(**OURS).process(load(paths)).values.min(axis=1) > 0
        for block in (Plp(**OURS, compression=0.33333), Mfcc(**OURS)):
            tool = f"compute-{block.kind}-feats"
            start_up, _ = timed(partial(kaldi, tool, [], out))
            peer_seconds, _ = timed(partial(kaldi, tool, paths, out))
            theirs = read_archive(out)
            our_seconds, values = timed(partial(ours, block, paths, out))
            gap = abs(values - theirs)[compared].max()
            if not gap < TOLERANCE:
                raise AssertionError(f"{block.kind} differs from {tool} by {gap:g}")
            yield Row(
                job=f"{block.kind.upper()} from WAV files, 8 kHz",
                peer=f"Kaldi {tool}",
                work=len(values),
                unit="frames",
                our_seconds=our_seconds,
                peer_seconds=peer_seconds - start_up,
                target=2,
                agreement=f"within {gap:.1g} on {compared.sum():,} of {len(values):,} frames",
            )
