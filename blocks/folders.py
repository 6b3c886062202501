"""The folders that Fadeline writes to."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """FADELINE_CACHE, or else the user's cache folder."""
    return Path(os.environ.get("FADELINE_CACHE") or user_cache_path("fadeline"))


def occupied(folder: Path) -> bool:
    """Whether anything but an empty folder is there."""
    return folder.exists() and not (folder.is_dir() and not any(folder.iterdir()))
