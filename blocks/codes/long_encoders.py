"""Encoders of blocks of bits. One may follow another, and each code travels on with the bits."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from ..block import Block
from ..errors import BadInput
from ..layout import Layout
from ..mathematics import crc
from ..mathematics.binary_codes import from_bits, to_bits
from ..mathematics.convolutional import MAX_CONSTRAINT_LENGTH, Trellis
from ..mathematics.ldpc import MAX_LENGTH, ParityChecks, regular_checks
from ..streams import Bits
from ..streams.bits import layout_after_stage
from . import reed_solomon
from .alist import read_alist


class LongEncoder(Block):
    """A block that defines `length` and `encode`."""

    stage: ClassVar[str]

    def length(self, k: int) -> int:
        """Return the bits that k bits become, or raise BadInput if they cannot be encoded."""
        raise NotImplementedError

    def encode(self, messages: np.ndarray) -> tuple[np.ndarray, Any]:
        """Return the codewords of messages, (blocks, k), and what their decoder must know."""
        raise NotImplementedError

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        k = inputs["bits"].get("n")
        return layout_after_stage(inputs["bits"], self.stage, k and self.length(k))

    def process(self, bits: Bits) -> Bits:
        self.length(bits.n)
        words, code = self.encode(bits.bits)
        return bits.coded(words, self.stage, code)


class Crc(LongEncoder):
    """Append a cyclic redundancy check to each block, for `crc_check` to test.

    The method is that of Peterson and Brown, "Cyclic codes for error detection". The preset `crc-4`
    is x^4 + x + 1, `crc-8` is that of SMBus, and `crc-16`, `crc-24a` and `crc-24b` are those of
    LTE. `crc-16-ccitt` starts from all ones, and `crc-32` is Ethernet's.
    """

    stage = "crc"

    name: (
        Literal["crc-4", "crc-8", "crc-16", "crc-16-ccitt", "crc-24a", "crc-24b", "crc-32"] | None
    ) = Field(None, description="The name of a standard CRC.")
    polynomial: str | None = Field(
        None, description="A polynomial in place of a name, written like x^4 + x + 1."
    )
    padding: int = Field(
        0, ge=0, le=64, description="The number of zeros that are sent after the check bits."
    )

    @model_validator(mode="after")
    def _is_one_check(self) -> Self:
        if (self.name is None) == (self.polynomial is None):
            raise ValueError("give either a name, such as crc-16, or a polynomial")
        self.length(1)
        return self

    @property
    def _check(self) -> crc.Crc:
        return crc.PRESETS.get(self.name or "") or crc.Crc(crc.polynomial_of(self.polynomial or ""))

    def length(self, k: int) -> int:
        return k + self._check.width + self.padding

    def encode(self, messages: np.ndarray) -> tuple[np.ndarray, Any]:
        zeros = np.zeros((len(messages), self.padding), np.uint8)
        return np.hstack([messages, self._check.check_bits(messages), zeros]), self._check


class ConvolutionalCode(LongEncoder):
    """Encode with a convolutional code of rate 1/n, for `viterbi` or `bcjr`.

    Convolutional codes come from Elias, "Coding for noisy channels". The constraint length K, at
    most 9, is the number of bits in the longest generator. A tail of K - 1 zeros ends each block,
    unless it is tail-biting. A catastrophic code is refused.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.codes import ConvolutionalCode
        >>> words, _ = ConvolutionalCode(generators=[7, 5]).encode(np.uint8([[1, 0, 1]]))
        >>> words.tolist()
        [[1, 1, 1, 0, 0, 0, 1, 0, 1, 1]]
    """

    stage = "convolutional_code"

    generators: tuple[str, ...] = Field(
        ("171", "133"),
        min_length=2,
        max_length=16,
        description="The generators in octal, with the newest input as the highest bit.",
    )
    tail_biting: bool = Field(
        False, description="Start the encoder in the state in which it will end, and send no tail."
    )
    puncturing: tuple[str, ...] = Field(
        (),
        description="The puncturing pattern, such as [101, 110]. Each generator has a row, in "
        "which 1 marks a bit that is sent.",
    )

    @field_validator("generators", mode="before")
    @classmethod
    def _as_written(cls, generators: Any) -> Any:
        return list(map(str, generators)) if isinstance(generators, list | tuple) else generators

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        for generator in self.generators:
            if not re.fullmatch("0*[1-7][0-7]{0,2}", generator):
                raise ValueError(
                    f"a generator is an octal number from 1 to 777, for a constraint length of at "
                    f"most {MAX_CONSTRAINT_LENGTH}, and not '{generator}'"
                )
        if rows := self.puncturing:
            is_table = len(rows) == len(self.generators) and len(set(map(len, rows))) == 1
            if not (is_table and all(re.fullmatch("[01]{1,64}", row) for row in rows)):
                raise ValueError(
                    f"puncturing needs {len(self.generators)} rows of 0 and 1, one for each "
                    "generator, of one length up to 64"
                )
            if (sent := "".join(rows).count("1")) < len(rows[0]):
                raise ValueError(f"puncturing leaves {sent} bits for {len(rows[0])}. Send more")
        if not self._trellis.memory:
            raise ValueError("these generators have no memory. Give longer ones, such as [7, 5]")
        if self._trellis.is_catastrophic():
            cause = "choose other puncturing or" if self.puncturing else "choose"
            raise ValueError(
                "the code is catastrophic: a few channel errors can cause endless decoding errors. "
                f"To mend that, {cause} generators with no common factor"
            )
        return self

    @cached_property
    def _trellis(self) -> Trellis:
        generators = tuple(int(generator, 8) for generator in self.generators)
        puncturing = tuple(tuple(map(int, row)) for row in self.puncturing)
        return Trellis(generators, self.tail_biting, puncturing)

    def length(self, k: int) -> int:
        return self._trellis.length(k)

    def encode(self, messages: np.ndarray) -> tuple[np.ndarray, Any]:
        return self._trellis.encode(messages), self._trellis


class LdpcCode(LongEncoder):
    """Encode with a low-density parity-check code, for `min_sum`.

    The codes are those of Gallager, "Low-density parity-check codes". The checks come from an alist
    file or, with `n` and `k`, from a seeded construction in which each bit takes part in three
    checks. A block with fewer bits than the code takes is shortened: the rest are zeros that the
    decoder knows, and are not sent.
    """

    stage = "ldpc_code"

    file: Path | None = Field(None, description="The parity-check matrix, in the alist format.")
    n: int | None = Field(
        None,
        ge=4,
        le=MAX_LENGTH,
        description="The number of bits in a codeword, in place of a file.",
    )
    k: int | None = Field(
        None, ge=1, description="The number of bits in a message. Give it with n."
    )

    @model_validator(mode="after")
    def _is_one_code(self) -> Self:
        if (self.n or self.k) if self.file else not (self.n and self.k and self.k + 3 <= self.n):
            raise ValueError("give either a file, or n and k with at least 3 bits between them")
        return self

    @cached_property
    def _checks(self) -> ParityChecks:
        if self.file:
            return ParityChecks.of(*read_alist(self.file))
        assert self.n and self.k
        return ParityChecks.of(regular_checks(self.n, self.n - self.k), self.n)

    def length(self, k: int) -> int:
        if k > self._checks.k:
            raise BadInput(
                f"this code takes at most {self._checks.k} bits, but a block has {k}. "
                "Pack fewer frames, or choose a longer code."
            )
        return k + self._checks.n - self._checks.k

    def encode(self, messages: np.ndarray) -> tuple[np.ndarray, Any]:
        return self._checks.encode(messages), self._checks


class LongRsCode(LongEncoder):
    """Encode each block as one Reed-Solomon word over GF(2^m), for `long_rs_decoder`.

    The codes are those of Reed and Solomon, "Polynomial codes over certain finite fields". A block
    with fewer than k symbols is shortened, and still gets n - k symbols of parity.
    """

    stage = "long_rs_code"

    m: int = Field(8, ge=2, le=8, description="The number of bits in a symbol.")
    n: int = Field(
        255, ge=2, le=255, description="The number of symbols in a codeword, at most 2^m - 1."
    )
    k: int = Field(223, ge=1, description="The number of symbols in a message.")

    @model_validator(mode="after")
    def _exists(self) -> Self:
        if not self.k < self.n < 2**self.m:
            raise ValueError(f"it needs k < n < {2**self.m}, but has k = {self.k} and n = {self.n}")
        return self

    def length(self, k: int) -> int:
        if k % self.m or k > self.k * self.m:
            raise BadInput(
                f"a block must be at most {self.k} whole symbols of {self.m} bits, "
                f"but has {k} bits."
            )
        return k + (self.n - self.k) * self.m

    def encode(self, messages: np.ndarray) -> tuple[np.ndarray, Any]:
        blocks, k = messages.shape
        symbols = from_bits(messages.reshape(blocks, k // self.m, self.m)).astype(np.uint8)
        words = reed_solomon.encode(symbols, self.length(k) // self.m, self.m)
        return to_bits(words, self.m).reshape(blocks, self.length(k)), self.m
