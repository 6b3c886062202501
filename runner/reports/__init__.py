"""What a run leaves in its folder: an HTML page, figures, tables and probes."""

from .folder import save

__all__ = ["save"]
