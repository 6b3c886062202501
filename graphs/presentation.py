"""How a graph wants its results shown: its figures, its finding, and the labels of its names."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

Names = Annotated[
    list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]
"""One name, or a list of them."""
Scale = Literal["linear", "log"]
Limits = tuple[float | None, float | None]
Inches = Annotated[float, Field(ge=1, le=40)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class FigureDescription(_Section):
    """One figure. What it leaves out is chosen from the sweep."""

    y: str = Field(description="The metric that is drawn upwards.")
    x: str | None = Field(None, description="An axis of the sweep, or another metric.")
    series: Names = Field([], description="The axes that give a curve for each label.")
    panels: Names = Field([], description="The axes that give a panel for each label.")
    along: str | None = Field(None, description="If x is a metric, the axis that a curve follows.")
    at: dict[str, Names] = Field({}, description="For some axes, the only labels to draw.")
    by: str | None = Field(None, description="The column of --by, to be used as an axis.")
    errors: bool = Field(False, description="Draw an accuracy as its error rate.")
    title: str | None = Field(None, description="A line above the figure.")
    labels: dict[str, str] = Field({}, description="The text for names, over the graph's labels.")
    x_label: str | None = Field(None, description="The whole text under the x axis.")
    y_label: str | None = Field(None, description="The whole text beside the y axis.")
    x_scale: Scale | None = None
    y_scale: Scale | None = None
    x_limits: Limits = Field((None, None), description="The two ends; null leaves one open.")
    y_limits: Limits = Field((None, None), description="The two ends; null leaves one open.")
    size: tuple[Inches, Inches] | None = Field(None, description="Width and height in inches.")
    font_size: float = Field(9, ge=4, le=40, description="The size of the text in points.")
    grey: bool = Field(False, description="Use no colour.")
    published: bool = Field(True, description="Draw the graph's published figures too.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for name, scale, (low, high) in (
            ("x", self.x_scale, self.x_limits),
            ("y", self.y_scale, self.y_limits),
        ):
            if low is not None and high is not None and low >= high:
                raise ValueError(f"{name}_limits must go from a lower number to a higher one")
            if scale == "log" and any(end is not None and end <= 0 for end in (low, high)):
                raise ValueError(f"a log scale has no place for zero. Raise {name}_limits above it")
        roles = [*filter(None, [self.x, self.along]), *self.series, *self.panels]
        if twice := [name for name in roles if roles.count(name) > 1]:
            raise ValueError(f"'{twice[0]}' can be only one of x, along, series and panels")
        return self


class FindingDescription(_Section):
    """The comparison with which the results open. What it leaves out is chosen from the sweep."""

    metrics: Names = Field([], description="The metrics to compare by.")
    between: str | None = Field(None, description="The axis whose labels are compared.")
    at: dict[str, Names] = Field({}, description="For some axes, the only labels that count.")


class Presentation(_Section):
    """The sections of a graph that change no result."""

    labels: dict[str, str] = {}
    figures: dict[str, FigureDescription] = {}
    finding: FindingDescription = FindingDescription()
