"""The streams of long codes, with one row for each block of bits."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..errors import BadInput
from ..layout import Layout
from .coded import Coded
from .codewords import CERTAIN
from .quantizer import Quantizer
from .ragged import offsets_of
from .stream import Losable, Ratio, Stream, Summary, Unit
from .view import View


@dataclass(frozen=True, kw_only=True, eq=False)
class Content:
    """What a block holds before any code: some frames' indices, one after another."""

    k: int
    """The bits in one frame."""
    frames: int
    quantizer: Quantizer | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Stage:
    """A code or an interleaver that the sender applied, and that the receiver must undo."""

    name: str
    """The name of the sender's block."""
    k: int
    """The bits in a block before it."""
    code: Any
    """What its decoder must know."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Blocks(Stream):
    """Any stream between `pack_bits` and `unpack_bits`."""

    filled: np.ndarray
    """The frames in each block, (blocks,). An utterance's last block may be padded with zeros."""
    failed: np.ndarray
    """A flag for each block that a decoder or a CRC found to be wrong, (blocks,)."""
    period: float
    """The seconds from one block to the next."""
    content: Content
    stages: tuple[Stage, ...] = ()
    """In the order in which the sender applied them."""
    blocks_late: int = 0
    """The delay that interleaving has added, in blocks."""

    @property
    def n(self) -> int:
        """The bits in a block."""
        raise NotImplementedError

    def heritage(self) -> dict[str, Any]:
        """Return the fields that the next stream keeps: `Next(**stream.heritage(), ...)`."""
        names = "ids", "offsets", "filled", "failed", "period", "content", "stages", "blocks_late"
        return {name: getattr(self, name) for name in names}

    def undone(self, failed: Any) -> dict[str, Any]:
        """Return the heritage after the last stage's decoder, with its verdict on each block."""
        return self.heritage() | {"stages": self.stages[:-1], "failed": failed}

    def frames(self) -> Coded:
        """Return the frames that the blocks hold, without their indices."""
        return Coded(
            ids=self.ids,
            offsets=offsets_of(self.filled)[self.offsets],
            k=self.content.k,
            period=self.period / self.content.frames,
            quantizer=self.content.quantizer,
        )

    def by_frame(self, rows: np.ndarray) -> np.ndarray:
        """Cut each block's row into its frames' equal parts, and leave out the padding."""
        count = self.content.frames
        parts = rows.reshape(len(rows), count, math.prod(rows.shape[1:]) // count)
        return parts[np.arange(count) < self.filled[:, None]]

    def layout(self) -> Layout:
        content, quantizer = self.content, self.content.quantizer
        return (quantizer.layout() if quantizer else {}) | {
            "n": self.n,
            "period": self.period,
            "stages": tuple((stage.name, stage.k) for stage in self.stages),
            "k": content.k,
            "frames": content.frames,
            "quantized": quantizer is not None,
        }

    def summary(self) -> Summary:
        return {
            "blocks": len(self),
            "bit/s": Ratio(self.n * len(self), self.period * len(self)),
            "share of blocks failed": Ratio(int(np.count_nonzero(self.failed)), len(self)),
        }


@dataclass(frozen=True, kw_only=True, eq=False)
class SoftBits(Blocks, Losable):
    """Blocks of bits of which the receiver has probabilities."""

    llrs: np.ndarray
    """log P(0) / P(1) for each bit, (blocks, n) float32. It is 0 for an erased bit."""
    trellis: Any = None
    """After `bcjr`, the convolutional code whose message starts with these bits."""
    evidence: np.ndarray | None = None
    """The ratios that `bcjr` was given. They tell how neighbouring bits depend on each other."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "llrs", np.ascontiguousarray(self.llrs, np.float32))
        super().__post_init__()

    @property
    def n(self) -> int:
        return self.llrs.shape[1]

    @property
    def bits(self) -> np.ndarray:
        """The hard decisions, (blocks, n) uint8."""
        return (self.llrs < 0).view(np.uint8)

    @property
    def erased(self) -> np.ndarray:
        """A flag for each bit of which nothing is known, (blocks, n)."""
        return self.llrs == 0

    def fewer_than(self, k: int) -> np.ndarray:
        """Return a flag for each block in which fewer than k bits are not erased."""
        erased = self.erased
        return self.n - erased.sum(axis=1) < k if erased.any() else np.zeros(len(self), bool)

    def with_llrs(self, llrs: np.ndarray) -> Self:
        """Return the stream with other ratios, which are taken to be independent."""
        return self.replace(llrs=llrs, trellis=None, evidence=None)

    def parts(self, unit: Unit) -> int:
        return 1 if unit == "frame" else self.n

    def lose(self, lost: np.ndarray) -> Self:
        return self.with_llrs(np.where(lost if lost.ndim == 2 else lost[:, None], 0, self.llrs))

    def view(self) -> View:
        return View(
            period=self.period,
            weights=np.tanh(abs(self.llrs) / 2),
            weights_title="sureness of each bit",
            lost=self.erased | self.failed[:, None],
            lost_title="erased bits and failed blocks",
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Bits(Blocks, Losable):
    """Blocks of bits, as they are sent or as a decoder has decided them."""

    bits: np.ndarray
    """The bits, (blocks, n) uint8."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "bits", np.ascontiguousarray(self.bits, np.uint8))
        super().__post_init__()

    @property
    def n(self) -> int:
        return self.bits.shape[1]

    def coded(self, bits: np.ndarray, name: str, code: Any) -> Self:
        """Return the stream after the sender's block of that name has made these bits of it."""
        stage = Stage(name=name, k=self.n, code=code)
        return self.replace(bits=bits, stages=(*self.stages, stage))

    def flipped(self, wrong: np.ndarray | bool, reliability: float) -> SoftBits:
        """Return a binary channel's output, given its errors and the ratio that each bit has."""
        level = np.float32(min(reliability, CERTAIN))
        return SoftBits(**self.heritage(), llrs=np.where(self.bits ^ wrong, -level, level))

    def parts(self, unit: Unit) -> int:
        return 1 if unit == "frame" else self.n

    def delivered(self) -> SoftBits:
        return self.flipped(False, CERTAIN)

    def lose(self, lost: np.ndarray) -> SoftBits:
        return self.delivered().lose(lost)

    def view(self) -> View:
        return View(
            period=self.period,
            values=self.bits,
            values_title="bits",
            lost=self.failed,
            lost_title="failed blocks",
        )


def layout_after_stage(blocks: Layout, name: str, n: int | None) -> Layout:
    """Return the layout after a sender's block, which makes n bits of each block."""
    if not (n and "stages" in blocks):
        return {fact: value for fact, value in blocks.items() if fact not in ("n", "stages")}
    return blocks | {"n": n, "stages": (*blocks["stages"], (name, blocks["n"]))}


def layout_before_stage(blocks: Layout, name: str) -> Layout:
    """Return the layout after the decoder of that block, and refuse bits that it did not make."""
    if "stages" not in blocks:
        return {fact: value for fact, value in blocks.items() if fact != "n"}
    *earlier, (last, k) = blocks["stages"] or [(None, 0)]
    if last != name:
        found = f"the last thing left to undo is {last}" if last else "nothing is left to undo"
        raise BadInput(
            f"this undoes {name}, but {found}. The receiver takes the sender's steps in reverse."
        )
    return blocks | {"n": k, "stages": tuple(earlier)}


def layout_of_content(blocks: Layout) -> Layout:
    """Return the layout of the frames in blocks, and refuse blocks that are still coded."""
    if stages := blocks.get("stages"):
        raise BadInput(f"the bits still have their {stages[-1][0]}. Put its decoder before this.")
    facts = {k: v for k, v in blocks.items() if k not in ("n", "stages", "frames", "period")}
    return facts | ({"period": blocks["period"] / blocks["frames"]} if "frames" in blocks else {})
