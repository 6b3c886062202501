"""Reed-Solomon codes over GF(2^m), for m from 2 to 8 and 0 < k <= n <= 2^m - 1.

The codes are narrow-sense (the generator's roots are α to α^(n - k)) and systematic. A word lists
its coefficients from the highest degree down, message first. A shortened code leaves out leading
zeros. These conventions and the primitive polynomials are the defaults of `galois.ReedSolomon`.
"""

from functools import lru_cache

import numpy as np

from ..clock import untimed
from ..errors import BadInput
from ..mathematics.galois_field import PRIMITIVE_POLYNOMIALS, galois_field
from .reed_solomon_decoder import correct, tabulate


def encode(messages: np.ndarray, n: int, m: int) -> np.ndarray:
    """Return the codewords, (words, n), of messages, (words, k). This needs no compiled kernel.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.codes.reed_solomon import encode
        >>> encode(np.uint8([[1]]), n=3, m=3).tolist()  # the generator polynomial itself
        [[1, 6, 3]]
    """
    words, k = messages.shape
    _check(messages, n, k, m)
    multiples = galois_field(m).product[:, generator_polynomial(n - k, m)]
    codewords = np.zeros((words, n), np.uint8)
    codewords[:, :k] = messages
    # Long division by the generator, whose remainder is the parity.
    for i in range(k):
        codewords[:, i : i + n - k + 1] ^= multiples[codewords[:, i]]
    codewords[:, :k] = messages
    return codewords


def decode(
    received: np.ndarray, erased: np.ndarray, k: int, m: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the messages, (words, k), of received words, (words, n), and which words failed.

    A word decodes exactly when some codeword lies within 2 errors + erasures <= n - k of it. After
    too many errors, that may not be the codeword sent. A failed word keeps its message symbols as
    they came, with 0 for those erased.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.codes.reed_solomon import decode
        >>> received = np.uint8([[5, 6, 3], [0, 0, 3]])  # the word 1 6 3, twice
        >>> erased = np.array([[0, 0, 0], [1, 1, 0]], bool)  # with one error, and with two erasures
        >>> messages, failed = decode(received, erased, k=1, m=3)
        >>> messages.tolist(), failed.tolist()
        ([[1], [1]], [False, False])
    """
    if erased.shape != received.shape:
        raise BadInput(
            f"The erasure flags must have the words' shape, {received.shape}, not {erased.shape}."
        )
    n = received.shape[1]
    # The kernel is compiled once, for writable arrays in C order.
    erased = np.array(erased, bool, order="C")
    known = received * ~erased
    _check(known, n, k, m)
    words, failed = np.ascontiguousarray(known, np.uint8), np.empty(len(known), bool)
    field = galois_field(m)
    locators = field.power(np.arange(n)[::-1])
    tables = _tables(n, k, m)
    correct(words, erased, n - k, locators, *tables, field.product, field.inverse, failed)
    return words[:, :k].copy(), failed


def generator_polynomial(parity: int, m: int) -> np.ndarray:
    """Return (x - α)(x - α²)...(x - α^parity), highest degree first.

    Example:

        >>> from fadeline.blocks.codes.reed_solomon import generator_polynomial
        >>> generator_polynomial(parity=2, m=3).tolist()  # α + α² = 0b110, and α³ = α + 1 = 0b011
        [1, 6, 3]
    """
    field = galois_field(m)
    generator = np.zeros(parity + 1, np.uint8)
    generator[0] = 1
    for root in field.powers[1 : parity + 1]:
        generator[1:] ^= field.product[root, generator[:-1]]
    return generator


@lru_cache(maxsize=16)
@untimed()
def _tables(n: int, k: int, m: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the maps from a word to its syndromes, and from a polynomial to its values at 1/X."""
    field = galois_field(m)
    degrees = np.arange(n)[::-1]
    to_syndromes = field.power(np.outer(degrees, np.arange(1, n - k + 1)))
    to_values = field.power(np.outer(np.arange(n - k + 1), -degrees))
    return tabulate(to_syndromes, field.product), tabulate(to_values, field.product)


def _check(symbols: np.ndarray, n: int, k: int, m: int) -> None:
    if m not in PRIMITIVE_POLYNOMIALS:
        raise BadInput(f"A Reed-Solomon symbol must have from 2 to 8 bits, not {m}.")
    if not 0 < k <= n < 2**m:
        raise BadInput(
            f"A Reed-Solomon code of {m}-bit symbols needs 0 < k <= n <= {2**m - 1}, "
            f"not n = {n} and k = {k}."
        )
    if symbols.size and (symbols.min() < 0 or symbols.max() >= 2**m):
        raise BadInput(
            f"Symbols of {m} bits must be from 0 to {2**m - 1}, "
            f"not from {symbols.min()} to {symbols.max()}."
        )
