"""Cyclic redundancy checks on bits, which enter the register in the order of sending."""

import re
from typing import NamedTuple

import numba
import numpy as np

from ..errors import BadInput
from .binary_codes import to_bits

MAX_WIDTH = 32


class Crc(NamedTuple):
    """A CRC: its polynomial, the register's value at the start, and what is added at the end.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.crc import Crc
        >>> Crc(0b10011).check_bits(np.uint8([[1]])).tolist()  # x^4 mod (x^4 + x + 1) = x + 1
        [[0, 0, 1, 1]]
    """

    polynomial: int
    """With its highest term: x^4 + x + 1 is 0x13."""
    start: int = 0
    final: int = 0

    @property
    def width(self) -> int:
        """The number of check bits."""
        return self.polynomial.bit_length() - 1

    def check_bits(self, messages: np.ndarray) -> np.ndarray:
        """Return the check bits, (blocks, width), of messages, (blocks, k)."""
        remainders = _remainders(
            np.array(messages, np.uint8), self.polynomial, self.width, self.start
        )
        return to_bits(remainders ^ self.final, self.width)


PRESETS = {
    "crc-4": Crc(0x13),
    "crc-8": Crc(0x107),
    "crc-16": Crc(0x11021),
    "crc-16-ccitt": Crc(0x11021, 0xFFFF),
    "crc-24a": Crc(0x1864CFB),
    "crc-24b": Crc(0x1800063),
    "crc-32": Crc(0x104C11DB7, 0xFFFFFFFF, 0xFFFFFFFF),
}


def polynomial_of(text: str) -> int:
    """Read a polynomial that is written as its terms, such as x^4 + x + 1.

    Example:

        >>> from fadeline.blocks.mathematics.crc import polynomial_of
        >>> bin(polynomial_of("x^4 + x + 1"))
        '0b10011'
    """
    terms = text.lower().replace(" ", "").replace("**", "^").split("+")
    found = [re.fullmatch(r"1|[xd](?:\^?([0-9]{1,2}))?", term) for term in terms]
    powers = {0 if term[0] == "1" else int(term[1] or 1) for term in found if term}
    # Tables in hexadecimal differ in the order of the bits and in which term they leave out.
    if len(powers) < len(terms) or 0 not in powers or not 1 <= max(powers) <= MAX_WIDTH:
        raise BadInput(
            "write the polynomial with each of its terms once, as in x^4 + x + 1. It must have "
            f"the term 1, and a degree from 1 to {MAX_WIDTH}."
        )
    return sum(1 << power for power in powers)


@numba.njit(cache=True, nogil=True)
def _remainders(messages: np.ndarray, polynomial: int, width: int, start: int) -> np.ndarray:
    remainders = np.empty(len(messages), np.int64)
    for block in range(len(messages)):
        register = start
        for bit in messages[block]:
            register = register << 1 ^ int(bit) << width
            register ^= polynomial * (register >> width)
        remainders[block] = register
    return remainders
