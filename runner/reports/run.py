"""A run's results as Python code gets them."""

import io
from typing import TYPE_CHECKING, Any

from fadeline.blocks import BadInput
from fadeline.blocks.errors import suggest
from fadeline.graphs.redrawing import StoredGraph

from ..statistics.results import Results
from ..terminal import console
from .charts import descriptions
from .printing import print_results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Run(Results):
    """Results that show themselves as the command line's tables, and draw their figures."""

    def __repr__(self) -> str:
        text = io.StringIO()
        print_results(self, console(file=text))
        return text.getvalue()

    def figures(self) -> dict[str, "Figure"]:
        """Return the report's figures of the results by name, as new matplotlib figures."""
        from .curves import all_curves  # matplotlib is slow to import.

        return {drawing.name: drawing.figure for drawing in all_curves(self)[0]}

    def figure(self, name: str | None = None, /, **keys: Any) -> "Figure":
        """Return a new matplotlib figure, described by the keys that a graph's figure has.

        With a name, the keys change that one of `figures()`.
        """
        from .curves import curves

        record, known = self.record, descriptions(self)
        if name is not None:
            if name not in known:
                raise BadInput(f"There is no figure '{name}'. {suggest(name, known)}")
            keys = known[name].model_dump(exclude_defaults=True) | keys
        description = StoredGraph(record.graph, record.axes, record.metrics).figure(keys)
        try:
            return curves(self, "", description).figure
        except BadInput as reason:
            raise BadInput(f"The figure cannot be drawn: {reason}") from None
