"""Where downloads and trained models are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    """FADELINE_CACHE, or else the user's cache folder."""
    return Path(os.environ.get("FADELINE_CACHE") or user_cache_path("fadeline"))
