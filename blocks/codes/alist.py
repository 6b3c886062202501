"""Reading a parity-check matrix in MacKay's alist format."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ..contents import content_of
from ..errors import BadInput
from ..mathematics.ldpc import MAX_LENGTH

MAX_BYTES = 20_000_000


def read_alist(path: Path) -> tuple[list[list[int]], int]:
    """Return the bits of each check, counted from 0, and the number of bits.

    The file has the numbers of bits and of checks, the greatest weights, each one's weight, each
    bit's checks and each check's bits. Zeros may pad those lists.
    """
    numbers = _numbers(path)

    def take(source: Iterator[int], count: int, what: str) -> list[int]:
        if len(taken := list(islice(source, count))) < count:
            raise BadInput(f"{path}: ends inside {what}. Replace the file with a whole one.")
        return taken

    n, m, _, _ = take(numbers, 4, "its first two lines")
    if not 0 < m < n <= MAX_LENGTH:
        raise BadInput(
            f"{path}: has {n} bits and {m} checks. The first line must give the bits, at most "
            f"{MAX_LENGTH:,}, and then the checks, which are fewer. "
            "Transpose the matrix if need be."
        )
    weights = [take(numbers, count, "the weights") for count in (n, m)]
    entries = filter(None, numbers)
    of_bits = [take(entries, min(w, m), "the bits' lists") for w in weights[0]]
    checks = [take(entries, min(w, n), "the checks' lists") for w in weights[1]]
    ones = sorted((check, bit) for bit, own in enumerate(of_bits, 1) for check in own)
    again = sorted((check, bit) for check, own in enumerate(checks, 1) for bit in own)
    if ones != again or len(set(ones)) < len(ones) or not ones or next(entries, None):
        raise BadInput(
            f"{path}: the bits' lists and the checks' lists do not give the same matrix, with each "
            "entry once. Check the weights, and that places count from 1."
        )
    return [[bit - 1 for bit in own] for own in checks if own], n


def _numbers(path: Path) -> Iterator[int]:
    text = content_of(path, MAX_BYTES).decode("utf-8-sig", errors="replace")
    for number, line in enumerate(text.splitlines(), 1):
        for word in line.partition("#")[0].split():
            if not (word.isdecimal() and len(word) < 10):
                raise BadInput(
                    f"{path}:{number}: {word[:20]!r} is no count or place. An alist file is UTF-8 "
                    "text with whole numbers."
                )
            yield int(word)
