"""The lattice quantizer, beside its first release, which git gives to another process."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fadeline.blocks.frontend import Lsf
from fadeline.blocks.mathematics.spectra import spectral_distortion
from fadeline.blocks.quantizers import LatticeQuantizer

from .lsf import librispeech
from .measure import MissingPeer, Row, program, timed

RELEASE = "8e590aa"
REPOSITORY = Path(__file__).parent.parent
MOST_EXTRA_DB = 0.002
SCRIPT = """
import numpy as np
import fadeline.blocks
from benchmarks.measure import timed
from fadeline.blocks.quantizers import LatticeQuantizer

def features(name):
    saved = np.load(f"{name}.npz")
    ids, period = tuple(saved["ids"].tolist()), saved["period"].item()
    return fadeline.blocks.Features.of(ids, saved["offsets"], saved["values"], period, "lsf")

block, test = LatticeQuantizer(), features("test")
model = block.fit(features("train"), np.random.default_rng(0), iter)
seconds, coded = timed(lambda: block.process(test, model), repeats=5)
points, source = coded.quantizer.points(coded.indices), fadeline.blocks.__file__
np.savez("found.npz", seconds=seconds, indices=coded.indices, points=points, source=source)
"""


def run_release(folder: Path) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the release's seconds, indices and code points for the features in the folder."""
    archive = [program("git"), "archive", "--prefix=fadeline/", RELEASE, "blocks"]
    if (made := subprocess.run(archive, cwd=REPOSITORY, capture_output=True)).returncode:
        raise MissingPeer(f"this checkout does not hold commit {RELEASE}")
    subprocess.run([program("tar"), "-x"], input=made.stdout, cwd=folder, check=True)
    paths = {"PYTHONPATH": f"{folder}{os.pathsep}{REPOSITORY}"}
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=folder, env=os.environ | paths, check=True)
    with np.load(folder / "found.npz") as found:
        if not Path(found["source"].item()).resolve().is_relative_to(folder.resolve()):
            raise AssertionError(f"the peer was not the release, but {found['source']}")
        return found["seconds"].item(), found["indices"], found["points"]


def rows(data: Path) -> Iterator[Row]:
    train, test = (Lsf().process(audio) for audio in librispeech(data))
    with tempfile.TemporaryDirectory() as folder:
        for name, each in ("train", train), ("test", test):
            fields = {key: getattr(each, key) for key in ("ids", "offsets", "values", "period")}
            np.savez(Path(folder, name), **fields)
        peer_seconds, theirs, points = run_release(Path(folder))

    block = LatticeQuantizer()
    model = block.fit(train, np.random.default_rng(0), iter)
    our_seconds, coded = timed(lambda: block.process(test, model), repeats=5)
    if not np.allclose(coded.quantizer.points(theirs), points, atol=1e-5):
        raise AssertionError("the release's indices now decode to other points")
    our_db, their_db = (
        spectral_distortion(test.values, each).mean()
        for each in (coded.quantizer.points(coded.indices), points)
    )
    alike = np.mean(coded.indices == theirs)
    agreement = f"same index on {alike:.1%} of frames; {our_db:.4f} against {their_db:.4f} dB"
    if not our_db < their_db + MOST_EXTRA_DB:
        raise AssertionError(f"the search has become worse: {agreement}")
    yield Row(
        job="Lattice quantizer: 24 bits, 32 clusters",
        peer=f"itself at {RELEASE}",
        work=len(test),
        unit="frames",
        our_seconds=our_seconds,
        peer_seconds=peer_seconds,
        target=3,
        agreement=agreement,
    )
