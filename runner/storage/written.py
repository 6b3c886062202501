"""The files that Fadeline has written into a folder. No other file there is ever replaced."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fadeline.blocks import BadInput
from fadeline.blocks.digests import digest_file

from .files import safe_name, write

_LISTING = ".written"
"""Each line has a file's name, a tab and its digest. Format 1 has the name alone."""


def report_files(metrics: Iterable[str], described: Iterable[str]) -> list[str]:
    """List the files that a report on these metrics and figures may have, but for its probes."""
    ends = ("", ".difference", ".by")
    curves = [f"curves-{metric}{end}" for metric in metrics for end in ends]
    figures = map(safe_name, ["diagram", "utterance", *curves, *described])
    return [
        "results.csv",
        "report.html",
        *(f"figures/{n}.{s}" for n in figures for s in ("svg", "pdf")),
    ]


class WrittenFiles:
    """One folder, with the list of what was written into it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.digests: dict[str, set[str]] = defaultdict(set)
        with suppress(OSError):
            for line in (folder / _LISTING).read_text(errors="replace").splitlines():
                name, _, digest = line.partition("\t")
                self.digests[name].add(digest)

    def is_own(self, name: str) -> bool:
        """Tell whether the file is there, and is as Fadeline wrote it."""
        path, digests = self.folder / name, self.digests.get(name, set())
        return bool(digests) and path.is_file() and ("" in digests or digest_file(path) in digests)

    def require_free(self, names: Iterable[str]) -> None:
        """Refuse to write where a user's own file is, or one that they have changed."""
        paths = {name: self.folder / name for name in names}
        held = [name for name, path in paths.items() if path.is_file() and path.stat().st_size]
        if foreign := [name for name in held if not self.is_own(name)]:
            raise BadInput(
                f"{self.folder}: the report would overwrite {', '.join(foreign[:5])}, which "
                "Fadeline did not write, or which was changed since. Move it, or choose another "
                "folder."
            )

    def replace(self, files: dict[str, bytes], keep: str | None = None) -> None:
        """Write a report, and remove the last one's other files, which could pass for its own.

        Files in the subfolder `keep` stay as they are.
        """
        present = {
            path.relative_to(self.folder).as_posix()
            for subfolder in ("figures", "probes")
            for path in (self.folder / subfolder).rglob("*.*")
        }
        kept = {name for name in present if name.partition("/")[0] == keep}
        files = {name: content for name, content in files.items() if name not in kept}
        self.require_free(files)
        new = {name: {hashlib.sha256(content).hexdigest()} for name, content in files.items()}
        # If this is cut short, both the old files and the new are still known as Fadeline's.
        self._list(self.digests, new)
        for name in filter(self.is_own, present - kept - files.keys()):
            (self.folder / name).unlink()
            with suppress(OSError):  # It stops at the first folder that is not empty.
                os.removedirs((self.folder / name).parent)
        for name, content in files.items():
            write(self.folder / name, content)
        self._list({name: self.digests.get(name, set()) for name in kept}, new)

    def _list(self, *parts: dict[str, set[str]]) -> None:
        lines = (
            f"{name}\t{d}" for part in parts for name, digests in part.items() for d in digests
        )
        write(self.folder / _LISTING, "\n".join(sorted(lines)).encode(errors="replace"))
