"""Sources for measuring codes without speech."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ..block import Source
from ..catalog import Catalog, Item
from ..layout import Layout
from ..streams import Bits, Content, Indices
from ..streams.coded import MAX_BITS

_FRAMES_IN_SHARD = 2**14
_BITS_IN_SHARD = 2**20
_MOST_BITS_IN_RUN = 2**24


class RandomBits(Source):
    """Supply uniformly random indices, new in every pass.

    They come in runs, which stand in for utterances: a channel starts afresh with each.
    """

    k: int = Field(ge=1, le=MAX_BITS, description="The number of bits in an index.")
    runs: int = Field(64, ge=1, le=100_000, description="The number of runs in a pass.")
    frames: int = Field(2048, ge=1, le=100_000, description="The number of frames in a run.")
    period_ms: float = Field(20, gt=0, description="The time from one frame to the next.")

    def catalog(self) -> Catalog:
        items = [Item(id=str(run), size=self.frames / _FRAMES_IN_SHARD) for run in range(self.runs)]
        return Catalog(train=items, test=items, name="random bits", item_name="run")

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return {"k": self.k, "period": self.period_ms / 1000, "quantized": False}

    def process(self, items: Sequence[Item], rng: np.random.Generator) -> Indices:
        return Indices(
            ids=tuple(item.id for item in items),
            offsets=self.frames * np.arange(len(items) + 1),
            k=self.k,
            period=self.period_ms / 1000,
            quantizer=None,
            indices=rng.integers(2**self.k, size=self.frames * len(items)),
        )


class RandomBlocks(Source):
    """Supply blocks of uniformly random bits for a long code, new in every pass.

    They come in runs, which stand in for utterances: a channel starts afresh with each.
    """

    k: int = Field(ge=1, le=1_000_000, description="The number of bits in a block.")
    runs: int = Field(64, ge=1, le=100_000, description="The number of runs in a pass.")
    blocks: int | None = Field(
        None,
        ge=1,
        description="The number of blocks in a run. By default a run has about 65,536 bits.",
    )
    period_ms: float = Field(20, gt=0, description="The time from one block to the next.")

    @model_validator(mode="after")
    def _fits_the_memory(self) -> Self:
        if self.k * self._blocks > _MOST_BITS_IN_RUN:
            raise ValueError(f"a run may have {_MOST_BITS_IN_RUN:,} bits. Use more runs instead")
        return self

    @property
    def _blocks(self) -> int:
        return self.blocks or max(1, 2**16 // self.k)

    def catalog(self) -> Catalog:
        size = self.k * self._blocks / _BITS_IN_SHARD
        items = [Item(id=str(run), size=size) for run in range(self.runs)]
        return Catalog(train=items, test=items, name="random bits", item_name="run")

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        sizes = {"k": self.k, "n": self.k, "frames": 1, "period": self.period_ms / 1000}
        return sizes | {"stages": (), "quantized": False}

    def process(self, items: Sequence[Item], rng: np.random.Generator) -> Bits:
        count = self._blocks * len(items)
        random = np.frombuffer(rng.bytes(count * self.k // 8 + 1), np.uint8)
        return Bits(
            ids=tuple(item.id for item in items),
            offsets=self._blocks * np.arange(len(items) + 1),
            filled=np.ones(count, np.int64),
            failed=np.zeros(count, bool),
            period=self.period_ms / 1000,
            content=Content(k=self.k, frames=1),
            bits=np.unpackbits(random, count=count * self.k).reshape(count, self.k),
        )
