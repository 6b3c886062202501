"""Reading the sections `labels`, `figures` and `finding`, and checking the names in them."""

from collections.abc import Iterable, Mapping
from typing import Any

from fadeline.blocks.errors import suggest

from .document import Text, is_null, show
from .faults import Faults
from .labels import ALL, is_same_label
from .parameters import construct
from .presentation import FigureDescription, FindingDescription, Presentation

PRESENTATION_SECTIONS = ("labels", "figures", "finding")
MOST_FIGURES = 50
_OWN_FIGURES = ("diagram", "utterance")
"""The report gives these names, and those that start with "curves-", to figures of its own."""


class PresentationReader:
    """Checks names against the axes and the metrics of one graph."""

    def __init__(
        self,
        axes: Mapping[str, list[str]],
        metrics: Iterable[str],
        sweeps: Iterable[Any],
        faults: Faults,
    ) -> None:
        """`sweeps` are sections as they are written. What `--set` left out of them is no fault."""
        self.faults, self.metrics = faults, list(metrics)
        self.axes = {axis: [*labels, ALL] for axis, labels in axes.items()}
        self.nodes_of_cases: list[str] = []
        for sweep in sweeps:
            for axis, cases in sweep.items() if isinstance(sweep, dict) else ():
                if axis in self.axes:
                    self.axes[axis] += map(show, _listed(cases))
                for case in cases.values() if isinstance(cases, dict) else ():
                    self.nodes_of_cases += case if isinstance(case, dict) else ()

    def read(self, tree: dict[Text, Any]) -> Presentation:
        """Return the presentation in a graph's tree, and record its faults."""
        keys = {str(key): key for key in tree if key in PRESENTATION_SECTIONS}
        found: dict[str, Any] = {}
        if key := keys.get("labels"):
            found["labels"] = self._labels(key, tree[key])
        if key := keys.get("figures"):
            found["figures"] = self._figures(key, tree[key])
        if key := keys.get("finding"):
            found["finding"] = self._finding(key, tree[key]) or FindingDescription()
        return Presentation(**found)

    def figure(self, name: Text, tree: Any) -> FigureDescription | None:
        """Return one figure's description, or record its faults."""
        given = self.faults.mapping(name, tree, "{x: loss, y: accuracy}")
        self._labels(name, given.get(Text("labels")))
        if not (figure := construct(FigureDescription, given, name, self.faults)):
            return None
        axes = [*self.axes, *filter(None, [figure.by])]
        self._require_metric(given[Text("y")])
        if figure.x is not None and figure.x not in axes:
            self._require_metric(given[Text("x")], axes)
        elif figure.along:
            self.faults.add(name, f"{name}: 'along' needs a metric as x. Leave it out.")
        for key in ("series", "panels", "along"):
            for axis in _listed(given[Text(key)]) if getattr(figure, key) else ():
                self._require_axis(axis, axes)
        self._require_labels(given.get(Text("at"), {}), axes)
        return figure

    def _figures(self, key: Text, tree: Any) -> dict[str, FigureDescription]:
        entries = self.faults.mapping(key, tree, "{errors: {x: loss, y: accuracy}}")
        if len(entries) > MOST_FIGURES:
            self.faults.add(key, f"a graph may have at most {MOST_FIGURES} figures.")
            return {}
        figures, taken = {}, set(_OWN_FIGURES)
        for name, entry in entries.items():
            # The name becomes that of a file, and some file systems ignore letter case.
            if not name or name.casefold() in taken or name.casefold().startswith("curves-"):
                self.faults.add(name, f"the name '{name}' is taken by another figure. Rename it.")
            taken.add(name.casefold())
            if name in FigureDescription.model_fields and not isinstance(entry, dict):
                self.faults.add(key, "each figure needs a name, as in errors: {y: accuracy}.")
            elif figure := self.figure(name, entry):
                figures[str(name)] = figure
        return figures

    def _finding(self, key: Text, tree: Any) -> FindingDescription | None:
        given = self.faults.mapping(key, tree, "{metrics: accuracy, between: receiver}")
        if finding := construct(FindingDescription, given, key, self.faults):
            for metric in _listed(given.get(Text("metrics"), [])):
                self._require_metric(metric)
                if "." in metric:
                    self.faults.add(metric, f"a finding takes a metric's node, not '{metric}'.")
            if finding.between is not None:
                self._require_axis(given[Text("between")], self.axes)
            self._require_labels(given.get(Text("at"), {}), self.axes)
        return finding

    def _labels(self, key: Text, tree: Any) -> dict[str, str]:
        labels = self.faults.mapping(key, tree, "{loss: Share of frames lost}")
        for name, text in labels.items():
            if not isinstance(text, Text) or (is_null(text) and not text):
                self.faults.add(
                    name,
                    f"the label of '{name}' must be text. Put quotes around text that has a comma, "
                    "a colon or brackets.",
                )
        return {str(name): show(text) for name, text in labels.items()}

    def _require_metric(self, name: Text, axes: Iterable[str] = ()) -> None:
        if name.partition(".")[0] not in (*self.metrics, *self.nodes_of_cases):
            kind = "axis or metric" if axes else "metric"
            remedy = suggest(name, [*axes, *self.metrics])
            self.faults.add(name, f"there is no {kind} '{name}'. {remedy}")

    def _require_axis(self, name: Text, axes: Iterable[str]) -> None:
        if name not in axes:
            self.faults.add(name, f"there is no axis '{name}'. {suggest(name, axes)}")

    def _require_labels(self, at: dict[Text, Any], axes: Iterable[str]) -> None:
        for axis, labels in at.items():
            self._require_axis(axis, axes)
            known = self.axes.get(axis)
            for label in _listed(labels) if known else ():
                if known and not any(is_same_label(label, each) for each in known):
                    remedy = suggest(label, dict.fromkeys(known))
                    self.faults.add(label, f"'{axis}' has no label '{label}'. {remedy}")


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | dict) else [value]
