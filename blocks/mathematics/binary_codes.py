"""Binary linear codes: generator matrices, and arithmetic over GF(2)."""

import numpy as np

from ..errors import BadInput


def to_bits(numbers: np.ndarray, width: int) -> np.ndarray:
    """Return each number's `width` bits along a new last axis, most significant first.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.binary_codes import to_bits
        >>> to_bits(np.array([5, 2]), width=4).tolist()
        [[0, 1, 0, 1], [0, 0, 1, 0]]
    """
    return (numbers[..., None] >> np.arange(width - 1, -1, -1) & 1).astype(np.uint8)


def from_bits(bits: np.ndarray) -> np.ndarray:
    """Return the numbers whose bits lie along the last axis, most significant first.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.binary_codes import from_bits
        >>> from_bits(np.array([[1, 0, 1], [1, 1, 0]])).tolist()
        [5, 6]
    """
    return bits @ (1 << np.arange(bits.shape[-1] - 1, -1, -1))


def codebook(generator: np.ndarray) -> np.ndarray:
    """Return all 2^k codewords, in the order of their indices.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.binary_codes import codebook
        >>> codebook(np.uint8([[1, 0, 1], [0, 1, 1]])).tolist()  # two bits and their parity
        [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
    """
    words = np.zeros((1, generator.shape[1]), np.uint8)
    for row in generator[::-1]:
        words = np.concatenate([words, words ^ row])
    return words


def encode(indices: np.ndarray, generator: np.ndarray) -> np.ndarray:
    """Return the codewords, (frames, n): the sum of what each byte of the index selects.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.binary_codes import encode
        >>> generator = np.uint8([[1, 0, 1], [0, 1, 1]])
        >>> encode(np.array([0b01, 0b11]), generator).tolist()  # the last row, and the sum of both
        [[0, 1, 1], [1, 1, 0]]
    """
    words = codebook(generator[-8:]).take(indices & 255, axis=0)
    return words ^ encode(indices >> 8, generator[:-8]) if len(generator) > 8 else words


def rank(matrix: np.ndarray) -> int:
    """Return the rank of a matrix over GF(2).

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.binary_codes import rank
        >>> rank(np.uint8([[1, 0, 1], [0, 1, 1], [1, 1, 0]]))  # the last row is the others' sum
        2
    """
    basis: list[int] = []
    for row in matrix:
        value = int.from_bytes(np.packbits(row).tobytes())
        for known in basis:
            value = min(value, value ^ known)
        if value:
            basis.append(value)
    return len(basis)


def require_length(n: int, k: int) -> None:
    """Refuse a codeword that is shorter than the index which it is to carry."""
    if n < k:
        raise BadInput(f"n must be at least k, but n = {n} and k = {k}.")


def systematic(parity: np.ndarray) -> np.ndarray:
    """Return the generator [I | P].

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.binary_codes import systematic
        >>> systematic(np.array([[1], [1]])).tolist()
        [[1, 0, 1], [0, 1, 1]]
    """
    return np.hstack([np.eye(len(parity), dtype=np.uint8), parity.astype(np.uint8)])


def named(name: str, k: int, n: int | None) -> np.ndarray:
    """Return the generator of a family's member with k bits and, if it is given, length n.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks.mathematics.binary_codes import codebook, named
        >>> weights = codebook(named("hamming", k=4, n=7)).sum(axis=1, dtype=int)
        >>> np.bincount(weights).tolist()  # the weight enumerator 1 + 7 x^3 + 7 x^4 + x^7
        [1, 0, 0, 7, 7, 0, 0, 1]
    """
    if name == "repetition":
        if n and n % k:
            raise BadInput(f"a repetition code's n must be a multiple of k = {k}, not {n}.")
        return np.tile(np.eye(k, dtype=np.uint8), (n or 3 * k) // k)
    if name == "golay":
        if k % 12:
            raise BadInput(
                f"Golay words hold 12 bits each, so k cannot be {k}. Use 12, 24, 36 or 48."
            )
        # The shifts of g(x) = x^11 + x^10 + x^6 + x^5 + x^4 + x^2 + 1.
        perfect = to_bits(0b110001110101 << np.arange(11, -1, -1), 23)
        side_by_side = np.eye(k // 12, dtype=np.uint8)
        forms = [np.kron(side_by_side, word) for word in (_extended(perfect), perfect)]
    elif name == "hamming":
        checks = next(r for r in range(2, 8) if 2**r - r - 1 >= k)
        syndromes = sorted((s for s in range(2**checks) if s.bit_count() > 1), key=int.bit_count)
        plain = systematic(to_bits(np.array(syndromes[:k]), checks))
        forms = [plain, _extended(plain)]
    else:
        checks = 1 if name == "parity" else 0
        forms = [systematic(np.ones((k, checks)))]
    for generator in forms:
        if n in (None, generator.shape[1]):
            return generator
    lengths = " or ".join(str(generator.shape[1]) for generator in forms)
    raise BadInput(f"the code '{name}' with k = {k} has n = {lengths}, not {n}.")


def _extended(generator: np.ndarray) -> np.ndarray:
    return np.hstack([generator, generator.sum(axis=1, keepdims=True, dtype=np.uint8) & 1])
