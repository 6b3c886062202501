"""Reading stores of earlier formats. Opening one for a report changes nothing in it."""

import numpy as np

import fadeline.blocks
from fadeline.blocks import Stream, View


def view_of_format_1(type_name: str, arrays: dict[str, np.ndarray]) -> View:
    """Format 1 kept a probe's fields, but not its view."""
    fields = {name: array if array.ndim else array.item() for name, array in arrays.items()}
    kind = getattr(fadeline.blocks, type_name, None)
    if not (isinstance(kind, type) and issubclass(kind, Stream)):
        lost = arrays.get("missing", arrays.get("erased"))
        return View(period=float(arrays.get("period", 1 / arrays.get("rate", 1))), lost=lost)
    # The models that travelled with the stream were not kept, and no view needs them.
    stream = object.__new__(kind)
    vars(stream).update(fields)
    return stream.view()


def edge_metrics_of_format_1(type_name: str, metrics: dict[str, float]) -> dict[str, float]:
    """Format 1 did not say what its shares of erasures and its bursts count."""
    rows = {"Received": "bits", "Audio": "samples", "Packets": "packets"}.get(type_name, "frames")
    names = {"share erased": f"share of {rows} erased", "mean burst": f"mean burst in {rows}"}
    if not hasattr(fadeline.blocks, type_name):
        return metrics
    return {names.get(name, name): value for name, value in metrics.items()}
