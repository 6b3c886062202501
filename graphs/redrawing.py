"""New figures for a graph that has already run."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fadeline.blocks import BadInput
from fadeline.blocks.errors import suggest

from .document import Place, Text, adopt, as_yaml, parse
from .faults import Faults
from .graph import SECTIONS, read_tree
from .presentation import FigureDescription, Presentation
from .presentation_reading import PRESENTATION_SECTIONS, PresentationReader


class StoredGraph:
    """The YAML of a run's graph, with the axes and the metrics that the run had."""

    def __init__(self, text: str, axes: dict[str, list[str]], metrics: Iterable[str]) -> None:
        self.tree = parse(text, Place("the stored graph", Path.cwd()))
        self.axes, self.metrics = axes, list(metrics)

    def with_presentation(self, source: str | Path | Mapping[str, Any]) -> tuple[str, Presentation]:
        """Return the YAML and the presentation, with those sections that the source has instead."""
        top, tree = read_tree(source)
        if not (isinstance(tree, dict) and tree.keys() & set(PRESENTATION_SECTIONS)):
            raise BadInput(f"{top.place}: has no section 'figures', 'labels' or 'finding'.")
        faults = Faults()
        for key in tree.keys() - set(SECTIONS):
            faults.add(key, f"there is no section '{key}'. {suggest(key, PRESENTATION_SECTIONS)}")
        new = {key: value for key, value in tree.items() if key in PRESENTATION_SECTIONS}
        merged = {key: value for key, value in self.tree.items() if key not in new} | new
        presentation = self._reader(faults, tree.get("sweep")).read(merged)
        faults.raise_any()
        return as_yaml(merged), presentation

    def figure(self, keys: Mapping[str, Any]) -> FigureDescription:
        """Check the description of one more figure."""
        faults, place = Faults(), Place("figure", Path.cwd())
        figure = self._reader(faults).figure(Text.at("the figure", place), adopt(keys, place))
        faults.raise_any()
        assert figure is not None
        return figure

    def _reader(self, faults: Faults, *sweeps: Any) -> PresentationReader:
        all_sweeps = [self.tree.get("sweep"), *sweeps]
        return PresentationReader(self.axes, self.metrics, all_sweeps, faults)
