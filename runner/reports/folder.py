"""Writing a run's files, each whole or not at all."""

from pathlib import Path

from fadeline.blocks import BadInput

from ..errors import RunFailed
from ..statistics.results import Results
from ..storage.files import safe_name
from ..storage.probes import Probe
from ..storage.written import WrittenFiles
from .chain import chain
from .clips import clips
from .curves import all_curves
from .diagram import diagram
from .drawing import saved, style
from .formats import as_csv
from .page import Pictures, page


def save(results: Results, pictured: list[Probe], folder: Path, keep_probes: bool) -> None:
    """Write the report. It draws the `pictured` probes, and saves those of the results as files.

    The results gain a note for each figure that cannot be drawn.
    """
    curves, notes = all_curves(results)
    results.notes.extend(notes)
    with style():
        blocks, utterance = diagram(results), chain(pictured, results.record)
    pictures = Pictures(
        list(map(saved, curves)), blocks and saved(blocks), utterance and saved(utterance)
    )
    files = {
        "results.csv": as_csv(results).encode(),
        "report.html": page(results, pictures, pictured).encode(errors="replace"),
    }
    for picture in pictures.all():
        files[f"figures/{safe_name(picture.name)}.svg"] = picture.svg
        files[f"figures/{safe_name(picture.name)}.pdf"] = picture.pdf
    for probe in [*results.probes, *(clip.probe for clip in clips(pictured, results.record))]:
        point = ",".join(f"{axis}={label}" for axis, label in probe.labels.items())
        for suffix, content in probe.files().items():
            names = filter(None, map(safe_name, [point, probe.utterance, probe.edge]))
            files[f"probes/{'/'.join(names)}{suffix}"] = content
    try:
        WrittenFiles(folder).replace(files, keep="probes" if keep_probes else None)
    except (OSError, BadInput) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error).rstrip(".")
        raise RunFailed(
            f"{folder}: the report cannot be written ({cause}). The counts are kept: "
            "'fadeline report DIR --to OTHER' writes it elsewhere."
        ) from error
