"""Digests of parameters and data: equal digests mean equal results."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from fadeline.blocks import BadInput
from fadeline.blocks.arrays import pack


def digest_bytes(data: bytes) -> str:
    """128 bits, in hexadecimal."""
    return hashlib.sha256(data).hexdigest()[:32]


def digest(*parts: Any) -> str:
    """Of anything that JSON can hold."""
    return digest_bytes(json.dumps(parts, sort_keys=True).encode())


def digest_arrays(value: Any) -> str:
    """Of a stream, a model, or a dict of them."""
    arrays: list[np.ndarray] = []
    state = hashlib.sha256(json.dumps(pack(value, arrays)).encode())
    for array in arrays:
        state.update(f"{array.dtype} {array.shape}".encode())
        state.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return state.hexdigest()[:32]


def digest_files(root: Path, pattern: str = "*") -> str:
    """Of a file, or of the files under a folder. Where it lies does not matter."""
    parts = []
    try:
        for path in sorted(filter(Path.is_file, root.rglob(pattern))) if root.is_dir() else [root]:
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
            parts.append((path.relative_to(root).as_posix(), content))
    except OSError as error:
        raise BadInput(f"{error.filename}: {error.strerror}.") from error
    return digest(parts)
