"""Figures from a paper, which a graph lists so that its report shows them beside its own."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from .document import Text
from .faults import Faults
from .labels import is_same_label
from .parameters import construct


class Published(BaseModel):
    """One table of a paper."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    source: str = Field(description="The authors and the table.")
    corpus: str = Field(description="The speech that the figures were measured on.")
    metric: str = Field(description="The metric node that they compare with.")
    axes: list[str] = Field(min_length=1, description="The axes whose labels nest in 'values'.")
    values: dict[str, Any] = Field(description="The figures, as {label: {label: figure}}.")

    @model_validator(mode="after")
    def _has_a_figure_under_each_label(self) -> "Published":
        nested: Any = float
        for _ in self.axes:
            nested = dict[str, nested]
        try:
            TypeAdapter(nested).validate_python(self.values)
        except ValidationError as error:
            where = ", ".join(map(str, error.errors()[0]["loc"]))
            raise ValueError(
                f"'values' must hold numbers under the labels of {', then '.join(self.axes)}; "
                f"at {where} it does not"
            ) from None
        return self

    def at(self, labels: Mapping[str, str]) -> float | None:
        """Return the figure for a point, if there is one."""
        found: Any = self.values
        for axis in self.axes:
            label = labels.get(axis, "")
            found = next((v for k, v in found.items() if is_same_label(k, label)), None)
            if found is None:
                return None
        return float(found)


def read_published(key: Text, tree: Any, faults: Faults) -> list[Published]:
    """Return the tables of the `published` section, which is one table or a list of them."""
    entries = tree if isinstance(tree, list) else [tree]
    given = [faults.mapping(key, entry, "{source: ..., corpus: ...}") for entry in entries]
    tables = (construct(Published, each, key, faults) for each in given if each)
    return [table for table in tables if table]
