"""Arithmetic in GF(2^m) by tables. Bit i of an element is its coefficient of x^i; α is x."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..clock import untimed

PRIMITIVE_POLYNOMIALS = {2: 0x7, 3: 0xB, 4: 0x13, 5: 0x25, 6: 0x43, 7: 0x89, 8: 0x11D}
"""The polynomial for each m. These are the defaults of Matlab and of `galois.ReedSolomon`."""


class Field(NamedTuple):
    """GF(2^m), where addition is XOR. Any byte may index the tables: non-elements give 0."""

    powers: np.ndarray  # (2^m - 1,): α^i
    product: np.ndarray  # (256, 256)
    inverse: np.ndarray  # (256,)

    def power(self, exponents: np.ndarray) -> np.ndarray:
        """Return α raised to any integer exponents."""
        return self.powers[exponents % len(self.powers)]


@cache
@untimed()
def galois_field(m: int) -> Field:
    """Return the field of 2^m elements.

    Example:

        >>> from fadeline.blocks.mathematics.galois_field import galois_field
        >>> field = galois_field(3)
        >>> field.powers.tolist()  # α³ = α + 1
        [1, 2, 4, 3, 6, 7, 5]
        >>> int(field.product[4, 3]), int(field.inverse[2])  # α² α³ = α⁵, and 1 / α = α⁶
        (7, 5)
    """
    order = 2**m - 1
    elements = [1]
    while len(elements) < order:
        shifted = elements[-1] << 1
        elements.append(shifted ^ PRIMITIVE_POLYNOMIALS[m] if shifted > order else shifted)
    powers, logs = np.array(elements, np.uint8), np.arange(order)
    product, inverse = np.zeros((256, 256), np.uint8), np.zeros(256, np.uint8)
    product[np.ix_(powers, powers)] = powers[np.add.outer(logs, logs) % order]
    inverse[powers] = powers[-logs]
    return Field(powers, product, inverse)
