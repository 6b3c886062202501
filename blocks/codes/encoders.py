"""Channel encoders: one codeword for each index."""

from functools import cache
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, StringConstraints, model_validator

from ..block import Block
from ..clock import untimed
from ..errors import BadInput
from ..layout import Layout
from ..mathematics import binary_codes, code_search
from ..streams import Code, Codewords, Indices
from ..streams.coded import MAX_BITS
from . import reed_solomon

MAX_LENGTH = 2048
Bit = Annotated[int, Field(ge=0, le=1)]
Row = Annotated[str, StringConstraints(pattern=r"^[01 ]+$")] | tuple[Bit, ...]


class Encoder(Block):
    """A block that defines `code`. The code travels on with the codewords."""

    def fixed_bits(self) -> int | None:
        """Return the bits in an index, if the parameters fix them."""
        raise NotImplementedError

    def code(self, k: int) -> Code:
        """Return the code for indices of k bits, or raise BadInput if there is none."""
        raise NotImplementedError

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        own, given = self.fixed_bits(), inputs["indices"].get("k")
        if own and given and own != given:
            raise BadInput(
                f"this code takes {own} bits, but the indices have {given}. "
                f"Give the quantizer bits: {own}, or choose a code for {given}."
            )
        if not (k := own or given):
            return inputs["indices"]
        code = _code(self, k)
        return inputs["indices"] | {"k": k, "n": code.n, "symbol_bits": code.symbol_bits}

    def process(self, indices: Indices) -> Codewords:
        self.layout({"indices": indices.layout()})
        code = _code(self, indices.k)
        bits = binary_codes.encode(indices.indices, code.generator)
        return Codewords(**indices.heritage(), code=code, bits=bits)


@cache
@untimed()
def _code(encoder: Encoder, k: int) -> Code:
    code = encoder.code(k)
    code.generator.flags.writeable = False
    return code


class LinearCode(Encoder):
    """Encode with a binary linear code, given by its size, its name or its generator matrix.

    With only `n`, and optionally `k`, a search gives the code with the greatest distance and the
    fewest words at that distance. A named code takes its size from the index. `hamming` is
    shortened as needed, and extended if n is one more. `golay` puts each 12 bits in a (24,12) word,
    or a (23,12) one if n says so. `repetition` sends three copies unless n says otherwise.

    The named codes are described in Lin and Costello, "Error Control Coding: Fundamentals and
    Applications".
    """

    name: Literal["none", "parity", "repetition", "hamming", "golay"] | None = Field(
        None, description="The family that the code belongs to."
    )
    generator: tuple[Row, ...] | None = Field(
        None,
        min_length=1,
        max_length=MAX_BITS,
        description="The generator matrix, as k rows of n bits, such as [1011, 0101].",
    )
    n: int | None = Field(
        None, ge=1, le=MAX_LENGTH, description="The number of bits in a codeword."
    )
    k: int | None = Field(None, ge=1, le=MAX_BITS, description="The number of bits in an index.")

    @model_validator(mode="after")
    def _is_one_code(self) -> Self:
        if (self.name and self.generator) or not (self.name or self.generator or self.n):
            raise ValueError("give either a name, or a generator, or a size such as n: 10, k: 6")
        if k := self.fixed_bits():
            self.code(k)
        return self

    def fixed_bits(self) -> int | None:
        return len(self.generator) if self.generator else self.k

    def code(self, k: int) -> Code:
        binary_codes.require_length(self.n or k, k)
        if self.name:
            return Code(binary_codes.named(self.name, k, self.n))
        if not self.generator:
            return Code(code_search.best_generator(self.n or k, k))
        rows = [[int(bit) for bit in row if bit != " "] for row in self.generator]
        if len(lengths := {len(row) for row in rows}) > 1:
            raise BadInput(f"the generator's rows differ in length: {sorted(lengths)}.")
        generator = np.array(rows, np.uint8)
        n = generator.shape[1]
        if not k <= n <= MAX_LENGTH or (self.k or k, self.n or n) != (k, n):
            raise BadInput(
                f"the generator has {k} rows of {n} bits, but must have k rows of n bits, "
                f"with k ≤ n ≤ {MAX_LENGTH}."
            )
        if (rank := binary_codes.rank(generator)) < k:
            raise BadInput(
                f"the generator has {k} rows but rank {rank}, so indices would share codewords. "
                "No row may be a sum of others."
            )
        return Code(generator)


class RsCode(Encoder):
    """Encode with a Reed-Solomon code over GF(2^m), shortened to n symbols.

    The codes are those of Reed and Solomon, "Polynomial codes over certain finite fields". The
    index is cut into k symbols of m bits. What is sent is the code's binary image, so the decoders
    of binary codes serve it as well as `rs_decoder`.
    """

    m: int = Field(4, ge=2, le=8, description="The number of bits in a symbol.")
    n: int = Field(
        ge=1, le=255, description="The number of symbols in a codeword, at most 2^m - 1."
    )
    k: int | None = Field(
        None,
        ge=1,
        description="The number of symbols in an index. By default it follows from the index's "
        "bits.",
    )

    @model_validator(mode="after")
    def _exists(self) -> Self:
        if self.n >= 2**self.m:
            raise ValueError(f"n can be at most {2**self.m - 1} with m = {self.m}, not {self.n}")
        if k := self.fixed_bits():
            self.code(k)
        return self

    def fixed_bits(self) -> int | None:
        return None if self.k is None else self.k * self.m

    def code(self, k: int) -> Code:
        if k % self.m or k > MAX_BITS:
            raise BadInput(
                f"an index must be whole symbols of m = {self.m} bits, and at most {MAX_BITS} "
                f"bits, but has {k}. Change m, or the quantizer's bits."
            )
        if self.n < k // self.m:
            raise BadInput(f"n must be at least k, but n = {self.n} and k = {k // self.m} symbols.")
        messages = binary_codes.from_bits(np.eye(k, dtype=np.uint8).reshape(k, -1, self.m))
        words = reed_solomon.encode(messages.astype(np.uint8), self.n, self.m)
        return Code(binary_codes.to_bits(words, self.m).reshape(k, -1), self.m)
